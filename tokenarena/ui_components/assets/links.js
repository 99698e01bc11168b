// Share links. Their text and names go after the #, which browsers never send to a server.
(() => {
  const SHARED_CHARS = 1500;
  const MOST_NAMES = 64;
  // A link does not replace the text that the visitor has kept for new tabs, until they edit it.
  const IN_THIS_TAB = { thisTabOnly: true };

  window.arenaShare = async (text, names) => {
    const fits = text.length <= SHARED_CHARS;
    const state = new URLSearchParams([...names.map((name) => ["t", name]), ...(fits ? [["text", text]] : [])]);
    history.replaceState(history.state, "", `#${state}`);
    arenaStorage.write("opened link", location.hash, IN_THIS_TAB);
    const button = document.getElementById("share");
    const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
    const label = (button.dataset.label ??= button.textContent);
    button.textContent = (copied ? "Link copied" : "The link is in the address bar") + (fits ? "" : ", without this long text");
    setTimeout(() => (button.textContent = label), 3000);
  };

  // A link is opened once, so that a reload keeps what was typed since.
  window.arenaOpenLink = async () => {
    const state = new URLSearchParams(location.hash.slice(1));
    if ((state.has("t") || state.has("text")) && location.hash !== arenaStorage.read("opened link")) {
      const names = state.getAll("t").slice(0, MOST_NAMES);
      const doubtful = await Promise.all(names.map(async (name) => (await arenaAsk("needs_consent", { name })).json()));
      const picker = names.filter((_, place) => !doubtful[place]);
      arenaStorage.write("opened link", location.hash, IN_THIS_TAB);
      arenaStorage.write("unanswered names", names.filter((_, place) => doubtful[place]), IN_THIS_TAB);
      const text = state.get("text");
      offerDraft(text);
      arenaControls.set({ tabs: "compare", ...(text !== null && { text }), ...(names.length && { picker }) }, IN_THIS_TAB);
    }
    askConsent(arenaStorage.read("unanswered names") ?? []);
  };

  function offerDraft(replacement) {
    const [draft, picker] = ["text", "picker"].map(arenaControls.get);
    if (replacement === null || draft === replacement || !draft || arenaControls.isInitial("text")) return;
    const answers = { "Bring yours back": () => arenaControls.set({ text: draft, picker }), Close: null };
    arenaNotice("draft", "The link’s text has taken the place of yours.", answers);
  }

  function askConsent(names) {
    const answer = (allowed) => {
      arenaStorage.write("unanswered names", [], IN_THIS_TAB);
      arenaControls.set({ picker: [...new Set([...arenaControls.get("picker"), ...allowed])] }, IN_THIS_TAB);
    };
    const question =
      `This link names tokenizers outside the catalogue: ${names.map((name) => `“\u2068${name}\u2069”`).join(", ")}. ` +
      "Loading them reads files on this machine, or downloads with your Hub login.";
    arenaNotice("link", names.length && question, { "Load them": () => answer(names), "Leave them out": () => answer([]) });
  }

  addEventListener("hashchange", () => arenaOpenLink());
})();
