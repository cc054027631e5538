// Shows one node's findings, values, parts and logs, from the chunks that NodePages.java has packed.
(() => {
  "use strict";
  const SUGGESTIONS = 30;
  const [input, names, view] = ["node-name", "node-names", "node"].map((id) => document.getElementById(id));
  const places = new Map([...document.querySelectorAll("template[data-nodes]")].flatMap((chunk) =>
    JSON.parse(chunk.dataset.nodes).map((node, index) => [node, { chunk, index }])));
  const like = (text) => [...places.keys()].filter((node) => node.toLowerCase().includes(text.toLowerCase()));

  function add(parent, tag, textContent = "", more = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), { textContent, ...more }));
  }

  function table(parent, head, rows) {
    if (!rows.length) return;
    const list = add(parent, "table", "", { className: "list" });
    const top = list.createTHead().insertRow();
    head.forEach((name) => add(top, "th", name));
    const body = list.createTBody();
    for (const cells of rows) {
      const row = add(body, "tr", "", { className: cells.at(-1).endsWith("✕") ? "missed" : "" });
      cells.forEach((cell) => add(row, "td", cell));
    }
  }

  async function jobsOf({ chunk, index }) {
    const bytes = Uint8Array.from(atob(chunk.dataset.packed), (character) => character.charCodeAt(0));
    return (await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json())[index];
  }

  async function show(text) {
    const found = places.has(text) ? [text] : like(text);
    const jobs = found.length === 1 ? await jobsOf(places.get(found[0])) : [];
    view.replaceChildren();
    add(view, "h3", found.length === 1 ? found[0] : `${found.length} nodes have "${text}" in their name.`);
    for (const { job, verdict, findings, values, parts, logs } of jobs) {
      const part = add(view, "details", "", { open: jobs.length < 4 || verdict === "FAIL" || verdict === "ERROR" });
      const title = add(part, "summary");
      add(title, "span", verdict, { className: `badge ${verdict.toLowerCase()}` });
      title.append(` ${job}`);
      findings.forEach((finding) => add(part, "p", finding));
      table(part, ["Metric", "Of", "Value"], values);
      table(part, ["Part", "Model", "Serial number", "Details"], parts);
      const files = add(part, "p");
      logs.forEach(([log, href]) => add(files, href ? "a" : "span", log, { className: "log", ...(href && { href }) }).after(" "));
    }
    document.getElementById("lookup").scrollIntoView();
  }

  input.addEventListener("input", () =>
    names.replaceChildren(...like(input.value).slice(0, SUGGESTIONS).map((node) => new Option(node))));
  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    show(input.value.trim());
  });
  addEventListener("click", ({ target }) => target.dataset?.node && show((input.value = target.dataset.node)));
})();
