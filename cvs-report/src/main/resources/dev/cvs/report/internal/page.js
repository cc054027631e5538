// The theme, links into folded parts, and printing. The page reads well without any of it.
(() => {
  "use strict";
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");

  function setTheme(dark) {
    root.dataset.theme = dark ? "dark" : "light";
    dispatchEvent(new Event("themechange"));
  }

  function revealTarget() {
    const target = document.getElementById(location.hash.slice(1));
    for (let folded = target?.closest("details"); folded; folded = folded.parentElement.closest("details")) {
      folded.open = true;
    }
    target?.scrollIntoView();
  }

  const button = document.getElementById("theme");
  button.hidden = false;
  // The history entry keeps the choice through a reload, also where a file may use no storage.
  button.addEventListener("click", () => {
    setTheme(root.dataset.theme !== "dark");
    remember();
  });
  const remember = () => history.replaceState({ dark: root.dataset.theme === "dark" }, "");
  setTheme(history.state?.dark ?? system.matches);
  addEventListener("hashchange", remember);

  for (const copy of document.querySelectorAll("button.copy")) {
    copy.hidden = false;
    copy.addEventListener("click", () => {
      getSelection().selectAllChildren(copy.previousElementSibling);
      navigator.clipboard?.writeText(copy.previousElementSibling.textContent).catch(() => {});
    });
  }

  addEventListener("hashchange", revealTarget);
  revealTarget();

  let darkOnScreen;
  addEventListener("beforeprint", () => {
    darkOnScreen = root.dataset.theme === "dark";
    root.dataset.theme = "light";
    document.querySelectorAll("#trouble details, details.paper").forEach((folded) => (folded.open = true));
  });
  addEventListener("afterprint", () => setTheme(darkOnScreen));
})();
