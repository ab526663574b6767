// The list of documents.

import { addressOf, ask, askJson, inDocument } from "./api.js";
import { $, fromTemplate } from "./dom.js";
import { attempt } from "./tasks.js";

export async function showHome() {
  const { folder, documents } = await askJson("GET", "api/documents");
  $("home").hidden = false;
  $("documents").replaceChildren(...documents.map(card));
  $("folder").textContent = `Copies of your files, your work and your exports are kept in ${folder} until you delete them here.`;
}

function card({ key, name = "A damaged document", kind, changed, bytes, exports }) {
  const item = fromTemplate("document-card");
  const date = new Date(1000 * changed).toLocaleDateString(undefined, { dateStyle: "medium" });
  const exported = exports && `${exports} export${exports > 1 ? "s" : ""}`;
  const size = `${Math.ceil(bytes / 1e5) / 10} MB`;
  item.querySelector("a").href = addressOf(key);
  item.querySelector("img").src = inDocument("/thumbnail", key);
  item.querySelector("b").textContent = name;
  item.querySelector(".note").textContent = [kind, date, exported, size].filter(Boolean).join(" · ");
  item.querySelector("button").onclick = () => {
    if (!confirm(`Delete your work on ${name} and its exports? The file that you opened stays where it is.`)) return;
    attempt("Deleting…", async () => {
      await ask("DELETE", inDocument("", key));
      await showHome();
    });
  };
  return item;
}
