// Files that are dropped on the page or chosen, and sending them.
import { $, say } from "./dom.js";
import { post } from "./server.js";

const BESIDE_A_SHAPEFILE = /\.(shp|shx|dbf|prj|cpg|sbn|sbx|qix|qmd|shp\.xml)$/i;
const PARTS_READ = ["shp", "shx", "dbf", "prj", "cpg"];
const rankOf = (file) => PARTS_READ.indexOf(file.name.split(".").at(-1).toLowerCase());

// Groups a Shapefile's parts, with its .shp first. Any other file stands alone.
export function datasetsIn(files) {
  const groups = new Map();
  for (const file of files) {
    const isPart = BESIDE_A_SHAPEFILE.test(file.name);
    const key = isPart ? file.name.replace(BESIDE_A_SHAPEFILE, ".shp").toLowerCase() : file;
    if (!isPart || rankOf(file) >= 0) groups.set(key, [...(groups.get(key) ?? []), file]);
  }
  return [...groups.values()].map((group) => group.toSorted((a, b) => rankOf(a) - rankOf(b)));
}

export const sendFiles = (path, [first, ...others], query = {}) =>
  post(path, new Blob([...others, first]), { ...query, name: first.name, others: JSON.stringify(others.map(({ name, size }) => [name, size])) });

export function onFiles(mostBytes, take) {
  function check(files) {
    if (files.reduce((sum, file) => sum + file.size, 0) <= mostBytes) return files.length && take(files);
    say(`${files.length > 1 ? "That" : files[0].name} is over the limit of ${mostBytes / 2 ** 20} MiB. Export only the layers that show the work.`, "fault");
  }
  $("#file").onchange = ({ target }) => {
    const files = [...target.files];
    target.value = "";
    check(files);
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (!$("#dialog").open) check([...event.dataTransfer.files]);
  });
}
