// Draws each element that has a data-chart attribute (see Chart.java) with uPlot.
(() => {
  "use strict";
  const HEIGHT = 230;
  const PAPER_WIDTH = 800;
  const FONT = "11px Inter, system-ui, sans-serif";
  const MARKED_POINTS = 40;
  const NAMED_POINTS = 8;
  // Lines differ in dash and marker as well as in colour.
  const DASHES = [[], [7, 3], [2, 3], [9, 3, 2, 3], [4, 4], [12, 4]];
  const SHAPES = ["circle", "square", "triangle", "diamond", "down", "circle"];
  const CORNERS = {
    square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
    triangle: [[0, -1.3], [1.2, 0.9], [-1.2, 0.9]],
    down: [[0, 1.3], [1.2, -0.9], [-1.2, -0.9]],
    diamond: [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  };
  const plots = new Map();
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  const exact = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 }).format;
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 }).format;
  const tickLabels = (_, at) => at.map(at.some((value) => Math.abs(value) >= 1e5) ? compact : exact);

  // A line across the whole chart belongs to no point of the axis.
  const isLevel = ({ style, points }) => style === "median" || (style === "limit" && points.every((point) => !point[2]));
  const valueOf = ({ name }, y, yLabel) => name === "not finite" ? name : `${exact(y)} ${yLabel.replace(/(^|, )\w+ is better$/, "")}`.trim();

  function penFor({ style, points }, index) {
    const few = points.length <= MARKED_POINTS;
    switch (style) {
      case "dots": return { colour: colour("line-0"), shape: "circle", size: few ? 3.5 : points.length < 600 ? 2.2 : 1.3 };
      case "median": return { colour: colour("ink"), width: 1, dash: [] };
      case "limit": return { colour: colour("fail"), width: 1.5, dash: [5, 3] };
      case "unusual": return { colour: colour("error"), shape: "diamond", size: 3.8, hollow: true };
      case "failed": return { colour: colour("fail"), shape: "cross", size: few ? 4.5 : 3, hollow: true };
      default: return { colour: colour(`line-${index % 6}`), width: 1.6, dash: DASHES[index % 6], shape: few && SHAPES[index % 6], size: 2.6 };
    }
  }

  function mark(context, pen, x, y, scale) {
    const size = pen.size * scale;
    context.beginPath();
    if (pen.shape === "circle") {
      context.arc(x, y, size, 0, 2 * Math.PI);
    } else if (pen.shape === "cross") {
      for (const side of [-size, size]) {
        context.moveTo(x - size, y - side);
        context.lineTo(x + size, y + side);
      }
    } else {
      CORNERS[pen.shape].forEach(([dx, dy]) => context.lineTo(x + dx * size, y + dy * size));
      context.closePath();
    }
    context.setLineDash([]);
    context.lineWidth = 2 * scale;
    context.strokeStyle = context.fillStyle = pen.colour;
    pen.hollow ? context.stroke() : context.fill();
  }

  // A limit holds only where it was set, so each point of one is a level stroke over its own step of the axis.
  function pathOf(plot, trace, stepped) {
    const path = new Path2D();
    const [across, up] = ["x", "y"].map((axis) => (value) => plot.valToPos(value, axis, true));
    trace.points.forEach(([x, y, side], index) => {
      if (stepped && trace.style === "limit" && side) {
        trace.points[index - 1]?.[0] === x - 1 ? path.lineTo(across(x - 0.5), up(y)) : path.moveTo(across(x - 0.5), up(y));
        path.lineTo(across(x + 0.5), up(y));
      } else {
        path.lineTo(across(x), up(y));
      }
    });
    return path;
  }

  function scalesOf({ ticks, traces }) {
    const extent = (axis) => traces.flatMap((trace) => trace.points).reduce(
      ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity]);
    const [left, right] = extent(0);
    const [low, high] = extent(1);
    const margin = (right - left || 1) * 0.02;
    // A time that doubles with each size needs a logarithmic axis; a bandwidth that levels off does not.
    const soars = ({ style, points }) => style === "line" && points.length > 2 && points.at(-1)[1] > 1.5 * points.at(-2)[1];
    const log = ticks.length > 0 && low > 0 && high / low > 300 && traces.some(soars);
    const edge = Math.max(0.5, ticks.length * 0.01);
    return {
      x: { time: false, range: ticks.length ? [-edge, ticks.length - 1 + edge] : [left - margin, right + margin] },
      y: log ? { distr: 3, range: uPlot.rangeLog(low, high, 10, true) } : { range: uPlot.rangeNum(low, high, 0.1, true) },
    };
  }

  function axesOf({ ticks, xLabel }, width, log) {
    const common = { stroke: colour("dim"), font: FONT, labelFont: FONT, ticks: { show: false }, grid: { stroke: colour("rule"), width: 1 } };
    const x = { ...common, label: xLabel, size: 24, labelSize: 16, values: tickLabels, space: 70 };
    if (ticks.length) {
      const longest = Math.min(20, ticks.reduce((most, tick) => Math.max(most, tick.length), 1));
      const every = Math.ceil(ticks.length / Math.max(1, Math.floor((width - 90) / (longest * 6.5 + 18))));
      x.splits = () => ticks.map((_, index) => index).filter((index) => index % every === 0);
      x.values = (_, at) => at.map((index) => (ticks[index].length > 20 ? `${ticks[index].slice(0, 19)}…` : ticks[index]));
    }
    const y = { ...common, size: 54, space: 24, values: tickLabels };
    if (log) {
      y.splits = (_, __, low, high) => Array.from({ length: Math.round(Math.log10(high / low)) + 1 }, (___, power) => low * 10 ** power);
      y.filter = (_, at) => at;
    }
    return [x, y];
  }

  function legendOf(traces, pens) {
    const legend = Object.assign(document.createElement("div"), { className: "legend" });
    traces.forEach((trace, index) => {
      const pen = pens[index];
      const sample = Object.assign(document.createElement("canvas"), { width: 52, height: 24 });
      const context = sample.getContext("2d");
      if (pen.width) {
        Object.assign(context, { strokeStyle: pen.colour, lineWidth: 2 * pen.width });
        context.setLineDash(pen.dash.map((length) => 2 * length));
        context.stroke(new Path2D("M0 12H52"));
      }
      if (pen.shape) mark(context, { ...pen, size: Math.max(pen.size, 2.6) }, 26, 12, 2);
      legend.appendChild(document.createElement("span")).append(sample, trace.name);
    });
    return legend;
  }

  function addTip(plot, { ticks, traces, xLabel, yLabel }) {
    const tip = plot.over.appendChild(Object.assign(document.createElement("div"), { className: "tip", hidden: true }));
    plot.over.addEventListener("mouseleave", () => (tip.hidden = true));
    plot.over.addEventListener("mousemove", ({ offsetX, offsetY }) => {
      let nearest = { distance: 30 };
      for (const trace of traces) {
        for (const point of trace.points) {
          const distance = Math.hypot(plot.valToPos(point[0], "x") - offsetX, plot.valToPos(point[1], "y") - offsetY);
          if (distance <= nearest.distance) nearest = { distance, trace, point };
        }
      }
      tip.hidden = !nearest.point;
      if (nearest.point) {
        const [x, y, note = ""] = nearest.point;
        const where = isLevel(nearest.trace) ? "" : `${xLabel} ${ticks[x] ?? exact(x)}  ${note}\n`;
        tip.textContent = `${where}${nearest.trace.name}: ${valueOf(nearest.trace, y, yLabel)}`;
        tip.style.left = `${Math.min(offsetX + 12, plot.over.clientWidth - tip.offsetWidth)}px`;
        tip.style.top = `${offsetY + 14}px`;
      }
    });
  }

  // A few marked nodes among many are named where they lie.
  function nameMarked(plot, { ticks, traces }) {
    const marked = traces.filter(({ style }) => style === "failed" || style === "unusual").flatMap(({ points }) => points);
    if (marked.length > NAMED_POINTS || !traces.some(({ style }) => style === "dots")) return;
    const { ctx, bbox } = plot;
    const scale = uPlot.pxRatio;
    Object.assign(ctx, { font: FONT.replace(/^\d+/, (size) => size * scale), fillStyle: colour("ink"), textAlign: "left", textBaseline: "middle" });
    const taken = [];
    for (const [x, y, note = ""] of marked) {
      const text = `${ticks[x]} ${note.startsWith("round ") ? "" : note}`.trim().slice(0, 40);
      const { width } = ctx.measureText(text);
      const [across, top] = [plot.valToPos(x, "x", true), plot.valToPos(y, "y", true)];
      const left = across + width + 9 * scale < bbox.left + bbox.width ? across + 9 * scale : across - width - 9 * scale;
      if (!taken.some((other) => Math.abs(other.top - top) < 14 * scale && other.left < left + width && left < other.left + other.width)) {
        taken.push({ left, top, width });
        ctx.fillText(text, left, top);
      }
    }
  }

  function drawMarks(plot, chart, pens) {
    const { traces } = chart;
    plot.ctx.save();
    traces.forEach(({ points }, index) => pens[index].shape && points.forEach(([x, y]) =>
      mark(plot.ctx, pens[index], plot.valToPos(x, "x", true), plot.valToPos(y, "y", true), uPlot.pxRatio)));
    nameMarked(plot, chart);
    plot.ctx.restore();
  }

  // One row for each place on the axis, and one column for each trace.
  function tableOf({ ticks, traces, xLabel, yLabel }) {
    const columns = traces.filter((trace) => !isLevel(trace));
    const rows = new Map();
    columns.forEach((trace, column) => trace.points.forEach(([x, y, note = ""]) => {
      if (!rows.has(x)) rows.set(x, columns.map(() => []));
      rows.get(x)[column].push(`${trace.style === "failed" ? "✕ " : ""}${note && `${note}: `}${valueOf(trace, y, yLabel)}`);
    }));
    const table = Object.assign(document.createElement("table"), { className: "list" });
    const head = table.createTHead().insertRow();
    [xLabel, ...columns.map(({ name }) => name)].forEach((name) => head.appendChild(document.createElement("th")).append(name));
    const body = table.createTBody();
    for (const [x, cells] of [...rows].sort(([one], [other]) => one - other)) {
      const row = body.appendChild(document.createElement("tr"));
      row.classList.toggle("missed", columns.some(({ style }, column) => style === "failed" && cells[column].length));
      [[ticks[x] ?? exact(x)], ...cells].forEach((values) => row.insertCell().append(values.join(", ")));
    }
    table.createCaption().append(traces.filter(isLevel).map((trace) => `${trace.name.replace(/ [-\d.,]+$/, "")}: ${valueOf(trace, trace.points[0][1], yLabel)}`).join("; "));
    return table;
  }

  function draw(element, width = element.clientWidth) {
    if (!width) return;
    const chart = JSON.parse(element.dataset.chart);
    const { traces } = chart;
    const pens = traces.map(penFor);
    const scales = scalesOf(chart);
    const series = traces.map((trace, index) => ({
      facets: [{ scale: "x" }, { scale: "y" }],
      stroke: pens[index].colour,
      width: pens[index].width ?? 0,
      dash: pens[index].dash?.map((length) => length * uPlot.pxRatio),
      paths: (plot) => (pens[index].width ? { stroke: pathOf(plot, trace, chart.ticks.length > 0) } : null),
    }));
    plots.get(element)?.destroy();
    element.replaceChildren();
    const plot = new uPlot({
      mode: 2, width, height: HEIGHT, padding: [10, 24, 0, 0], legend: { show: false }, cursor: { show: false },
      scales, axes: axesOf(chart, width, scales.y.distr === 3), series: [{}, ...series],
      hooks: { draw: [(drawn) => drawMarks(drawn, chart, pens)] },
    }, [null, ...traces.map(({ points }) => [0, 1].map((axis) => points.map((point) => point[axis])))], element);
    if (traces.length > 1) element.append(legendOf(traces, pens));
    addTip(plot, chart);
    plots.set(element, plot);
  }

  const charts = [...document.querySelectorAll("[data-chart]")];
  const unfolded = () => charts.filter((element) => !element.closest("details:not([open])"));

  for (const element of charts) {
    const values = element.parentElement.querySelector(".values");
    values.hidden = false;
    values.addEventListener("toggle", () => values.append(tableOf(JSON.parse(element.dataset.chart))), { once: true });
  }

  // One at a time, so that the page stays usable while a hundred are drawn.
  function drawNext() {
    const next = unfolded().find((element) => !plots.has(element) && element.clientWidth);
    if (next) {
      draw(next);
      setTimeout(drawNext);
    }
  }
  drawNext();
  addEventListener("toggle", drawNext, true);

  const redraw = (stale) => [...plots].filter(stale).forEach(([element]) => draw(element));
  addEventListener("themechange", () => redraw(() => true));
  addEventListener("resize", () => redraw(([element, plot]) => plot.width !== element.clientWidth));
  addEventListener("beforeprint", () => unfolded().forEach((element) => draw(element, PAPER_WIDTH)));
})();
