// The app's side of views, presets, downloads, dropped files and share links.
(() => {
  const SHARED_CHARS = 1500;
  const views = new Map();
  const stale = new Set();

  // A view asks the server only while it is displayed, so a keystroke costs one request whatever the number of tabs.
  function refresh(name) {
    const view = views.get(name);
    if (!view || !view.element.checkVisibility() || !stale.delete(name)) return;
    view.element.setAttribute("aria-busy", "true");
    view.trigger("submit");
  }

  window.arenaChanged = (names) => {
    for (const name of names) {
      stale.add(name);
      refresh(name);
    }
  };

  window.arenaSettled = (name) => views.get(name).element.removeAttribute("aria-busy");

  window.arenaView = ({ element, props, trigger, watch }) => {
    const name = element.closest(".block").id;
    // The markup is replaced at once, outside Gradio's template, which would compare it node by node.
    const content = document.createElement("div");
    const paint = () => {
      const open = [...content.querySelectorAll("details[open] > summary")].map((summary) => summary.textContent);
      const hadFocus = content.contains(document.activeElement);
      content.innerHTML = props.value ?? "";
      for (const summary of content.querySelectorAll("summary")) summary.parentNode.open = open.includes(summary.textContent);
      if (hadFocus) [...content.querySelectorAll("[data-action]")].at(-1)?.focus({ preventScroll: true });
      element.removeAttribute("aria-busy");
      window.arenaCharts();
    };
    element.after(content);
    content.className = "view";
    content.addEventListener("click", (event) => {
      const action = JSON.parse(event.target.closest("[data-action]")?.dataset.action ?? "null");
      if (action) trigger("page" in action ? "submit" : "click", action);
    });
    watch("value", paint);
    paint();
    if (!props.live) return;
    views.set(name, { element, trigger });
    stale.add(name);
    new ResizeObserver(() => refresh(name)).observe(element.parentNode);
  };

  window.arenaPresets = ({ element, props, trigger }) => {
    const row = document.createElement("div");
    row.className = "presets";
    row.append(Object.assign(document.createElement("span"), { textContent: props.title }));
    for (const [label, value] of Object.entries(props.presets)) {
      const choose = () => {
        props.value = JSON.stringify(value);
        setTimeout(() => trigger("select"));
      };
      row.append(Object.assign(document.createElement("button"), { type: "button", textContent: label, onclick: choose }));
    }
    element.after(row);
  };

  window.arenaSave = ({ name, content }) => {
    // Without the mark, spreadsheets read UTF-8 as a legacy encoding.
    const href = URL.createObjectURL(new Blob([name.endsWith(".csv") ? "\ufeff" : "", content]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10000);
  };

  // The state goes after the #, which browsers never send to a server.
  window.arenaShare = async (text, names) => {
    const fits = text.length <= SHARED_CHARS;
    const state = new URLSearchParams([...names.map((name) => ["t", name]), ...(fits ? [["text", text]] : [])]);
    history.replaceState(null, "", `#${state}`);
    const button = document.getElementById("share");
    const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
    const label = (button.dataset.label ??= button.textContent);
    button.textContent = (copied ? "Link copied" : "The link is in the address bar") + (fits ? "" : ", without this long text");
    setTimeout(() => (button.textContent = label), 3000);
  };

  window.arenaRestore = (text, names) => {
    const state = new URLSearchParams(location.hash.slice(1));
    return [state.get("text") ?? text, state.has("t") ? state.getAll("t") : names];
  };

  const isFileOverText = (event) => event.target.closest?.("#text") && event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => isFileOverText(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!isFileOverText(event)) return;
    event.preventDefault();
    const input = document.querySelector("#shared-text input[type=file]");
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  });
})();
