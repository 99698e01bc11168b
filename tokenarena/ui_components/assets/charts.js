// Draws Plotly figures once they are near the screen and typing has paused, so that they never hold up a keystroke.
(() => {
  const PAUSE_MS = 600;
  const IDLE_MS = 2000; // then the rest are drawn too, ready for printing
  let library, timer;

  const loadPlotly = () =>
    (library ??= window.Plotly
      ? Promise.resolve()
      : new Promise((onload, onerror) => {
          const src = `${window.arenaRoot}arena/plotly.js`;
          document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
        }).catch(async () => {
          await Promise.all([window.arenaReconnected(), new Promise((resolve) => setTimeout(resolve, IDLE_MS))]);
          library = undefined;
          return loadPlotly();
        }));

  async function draw(element) {
    await loadPlotly();
    if (!element.isConnected) return;
    const { data, layout } = JSON.parse(element.dataset.figure);
    const { color, fontFamily } = getComputedStyle(element);
    const font = { color, family: fontFamily, size: 13 };
    window.Plotly.newPlot(element, data, { ...layout, font }, { displayModeBar: false });
  }

  const nearScreen = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearScreen.unobserve(target);
        draw(target);
      }
    },
    { rootMargin: "100px" },
  );

  function schedule(selector) {
    clearTimeout(timer);
    nearScreen.disconnect();
    timer = setTimeout(() => {
      const charts = [...document.querySelectorAll(selector)];
      charts.forEach((chart) => nearScreen.observe(chart));
      timer = setTimeout(() => charts.filter((chart) => chart.checkVisibility() && !chart.firstChild).forEach(draw), IDLE_MS);
    }, PAUSE_MS);
  }

  window.arenaCharts = () => schedule(".arena .chart:empty");
  const redrawAll = () => schedule(".arena .chart");
  addEventListener("resize", redrawAll);
  new MutationObserver(redrawAll).observe(document.body, { attributeFilter: ["class"] }); // light to dark
  document.addEventListener("input", window.arenaCharts);
  window.arenaCharts();
})();
