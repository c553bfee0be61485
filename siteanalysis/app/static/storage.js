// This tab's own storage: a reload keeps it, and no other tab or study sees it.
let study;
export const startStorage = ({ key }) => (study = key);
export const recall = (name) => JSON.parse(sessionStorage.getItem(`${study} ${name}`));

// Tells whether there was room.
export function keep(name, value) {
  try {
    sessionStorage.setItem(`${study} ${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
