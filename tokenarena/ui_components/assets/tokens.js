// Links the token panels by text position, and fills the inspector. Listeners are delegated: the markup is replaced often.
(() => {
  if (window.arenaTokens) return;
  window.arenaTokens = true;
  const make = (tag, className, ...children) => {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
  };
  let current;

  function chip(id, face) {
    const parts = face.map(([text, isCode]) => make(isCode ? "code" : "bdi", "", text));
    return make("span", "chip", make("span", "face", ...parts), make("small", "", id));
  }

  function inspectorRow(panel, spans, direction) {
    const faces = (panel.faces ??= JSON.parse(panel.dataset.faces));
    // A cell that runs over several lines is several spans with one start.
    const cells = new Map(spans.map((span) => [span.dataset.s, span.dataset.t?.split(" ") ?? []]));
    const ids = [...cells.values()].flat();
    const chips = make("span", "chips", ...(ids.length ? ids.map((id) => chip(id, faces[id])) : ["no token"]));
    chips.dir = direction;
    return make("div", "line", make("b", "", `${panel.parentNode.dataset.name} · ${ids.length}`), chips);
  }

  function select(span) {
    if (!span || span === current) return;
    current = span;
    const view = span.closest(".tokens");
    const start = +span.dataset.s, end = +span.dataset.e;
    const rightToLeft = /[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(span.textContent) && !/\p{N}/u.test(span.textContent);
    view.querySelectorAll(".hot").forEach((old) => old.classList.remove("hot"));
    const rows = [...view.querySelectorAll(".text")].map((panel) => {
      const spans = [...panel.querySelectorAll("[data-s]")].filter(({ dataset }) => +dataset.s < end && +dataset.e > start);
      spans.forEach((linked) => linked.classList.add("hot"));
      return inspectorRow(panel, spans, rightToLeft ? "rtl" : "ltr");
    });
    view.querySelector(".inspector").replaceChildren(...rows);
  }

  for (const type of ["pointerover", "click"]) {
    document.addEventListener(type, (event) => select(event.target.closest?.(".tokens .text [data-s]")));
  }

  document.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step || !event.target.matches?.(".tokens .text")) return;
    event.preventDefault();
    const spans = [...event.target.querySelectorAll("[data-s]")];
    const place = spans.indexOf(current);
    const forward = place >= 0 && getComputedStyle(current.parentNode).direction === "rtl" ? -step : step;
    select(spans[place < 0 ? 0 : place + forward]);
    current?.scrollIntoView({ block: "nearest" });
  });

  // Copying gives the original text: without the joiners added for drawing, and with its hidden characters.
  document.addEventListener("copy", (event) => {
    const selection = getSelection();
    const range = selection.rangeCount ? selection.getRangeAt(0) : null;
    const holder = range && (range.commonAncestorContainer.closest ? range.commonAncestorContainer : range.commonAncestorContainer.parentNode);
    if (!holder?.closest(".tokens .text")) return;
    const copy = make("div", "", range.cloneContents());
    if (holder.dataset.j) copy.dataset.j = holder.dataset.j;
    copy.querySelectorAll("[data-c]").forEach((label) => label.replaceWith(String.fromCodePoint(parseInt(label.dataset.c, 16))));
    for (const span of [...copy.querySelectorAll("[data-j]"), ...(copy.dataset.j ? [copy] : [])]) {
      if (span.dataset.j.includes("b")) span.textContent = span.textContent.replace(/^\u200d/, "");
      if (span.dataset.j.includes("a")) span.textContent = span.textContent.replace(/\u200d$/, "");
    }
    copy.querySelectorAll(".line-end").forEach((span) => span.append("\n"));
    event.clipboardData.setData("text/plain", copy.textContent);
    event.preventDefault();
  });
})();
