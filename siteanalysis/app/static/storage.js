// This tab's own storage: a reload keeps it, and no other tab or study sees it.
let study;
export const startStorage = ({ key }) => (study = key);
export const keep = (name, value) => sessionStorage.setItem(`${study} ${name}`, JSON.stringify(value));
export const recall = (name) => JSON.parse(sessionStorage.getItem(`${study} ${name}`));
