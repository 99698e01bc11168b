// Places for results: live views, which follow their inputs, and the views of jobs.
(() => {
  const liveViews = new Map();
  const jobViews = new Map();
  const stale = new Set();
  let restored = false;
  let status;

  // The markup is replaced at once, outside Gradio's template, which would compare it node by node.
  window.arenaContent = (element) => {
    element.after(Object.assign(document.createElement("div"), { className: "view" }));
    return element.nextSibling;
  };

  window.arenaPaint = (content, markup) => {
    const title = (summary) => summary.firstChild?.textContent;
    const open = [...content.querySelectorAll("details[open] > summary")].map(title);
    const hadFocus = content.contains(document.activeElement);
    content.innerHTML = markup ?? "";
    for (const summary of content.querySelectorAll("summary")) summary.parentNode.open = open.includes(title(summary));
    if (hadFocus) ([...content.querySelectorAll("[data-action]")].at(-1) ?? content.querySelector("summary"))?.focus({ preventScroll: true });
    window.arenaCharts();
  };

  function passActionsOn(content, trigger) {
    content.addEventListener("click", (event) => {
      const action = JSON.parse(event.target.closest("[data-action]")?.dataset.action ?? "null");
      if (action) trigger("page" in action ? "submit" : "click", action);
    });
  }

  // A view asks the server only while it is displayed, so a keystroke costs one request whatever the number of tabs.
  function refresh(name) {
    const view = liveViews.get(name);
    if (!restored || !view || !view.element.checkVisibility() || !stale.delete(name)) return;
    view.element.setAttribute("aria-busy", "true");
    view.trigger("submit");
  }

  window.arenaChanged = (names = [...liveViews.keys()]) => {
    for (const name of names) {
      stale.add(name);
      refresh(name);
    }
  };

  window.arenaRestored = () => {
    restored = true;
    [...stale].forEach(refresh);
  };

  window.arenaSettled = (name) => liveViews.get(name).element.removeAttribute("aria-busy");

  window.arenaView = ({ element, props, trigger, watch }) => {
    const name = element.closest(".block").id;
    const content = arenaContent(element);
    const paint = () => (arenaPaint(content, props.value), element.removeAttribute("aria-busy"));
    passActionsOn(content, trigger);
    watch("value", paint);
    paint();
    if (!props.live) return;
    liveViews.set(name, { element, trigger });
    stale.add(name);
    new ResizeObserver(() => refresh(name)).observe(element.parentNode);
  };

  // Above is what the latest job is doing or why it failed. Below is the last result, which only a new one replaces.
  window.arenaJobView = ({ element, props, trigger }) => {
    const place = element.closest(".block").id;
    const [result, state] = [arenaContent(element), arenaContent(element)];
    state.classList.add("job-state");
    passActionsOn(result, trigger);
    jobViews.set(place, { result, state, empty: props.empty });
    showJob(place);
  };

  async function showJob(place) {
    const view = jobViews.get(place);
    if (!status || view.loading) return;
    const serial = status.results[place];
    if (serial !== view.serial) {
      view.loading = true;
      const markup = serial && (await arenaAsk("result", { place, part: "view" }).then((answer) => answer.text(), () => ""));
      Object.assign(view, { serial, loading: false });
      arenaPaint(view.result, markup);
      return showJob(place);
    }
    const job = status.jobs[place];
    if (view.wasRunning && !job?.running) view.refusal = "";
    view.wasRunning = job?.running;
    const markup = (view.refusal ?? "") + (job?.html ?? "") || (serial ? "" : view.empty);
    if (markup !== view.markup) view.state.innerHTML = view.markup = markup;
  }

  window.arenaShowJobs = (latest) => {
    status = latest;
    [...jobViews.keys()].forEach(showJob);
  };

  // `refusal` says why the job did not start, or is empty.
  window.arenaStarted = (place, refusal) => {
    jobViews.get(place).refusal = refusal;
    window.arenaLook();
  };
})();
