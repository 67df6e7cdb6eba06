"use strict";
// Draws each figure[data-chart] from the JSON inside it, for the entries that the filters leave.

const LIBRARY = new URL("plotly.min.js", document.currentScript.src);
// Told apart with the common kinds of colour blindness, and on both backgrounds.
const COLOURS = ["#2a9186", "#d9822b", "#6f83d6", "#cc79a7", "#56b4e9", "#d9604c", "#a3a334", "#8f6bb3"];
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star"];
const DIVISIONS = {
  raw: "Raw warehouse",
  layer: "With a layer",
  raw_self_reported: "Raw, self-reported",
  layer_self_reported: "Layer, self-reported",
  unranked: "Unranked",
};
const MEASURES = {
  cost: { name: "cost", title: "Cost per episode", axis: { tickprefix: "$" } },
  seconds: { name: "latency", title: "Median latency", axis: { ticksuffix: " s" } },
  steps: { name: "steps", title: "Mean tool calls per episode", axis: {} },
};
const MOST_LABELS = 12;

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
// plotly.js reads tags and links in any text that it is given.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const label = (text) => plain(text.length > 26 ? `${text.slice(0, 25)}…` : text);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const described = (entry, { score, low, high }) =>
  `<b>${plain(entry.name)}</b><br>${plain(entry.group === "control" ? "a scripted control" : entry.system)}` +
  `<br>${percent(score)} (${percent(low)} to ${percent(high)})`;
const unpriced = (entries) => entries.every(({ group, cost }) => group === "control" || cost === null);
const scoreAxis = (title) => ({ title, range: [-0.04, 1.08], tickformat: ".0%", dtick: 0.25 });

function points(scores, color, symbol) {
  return {
    y: scores.map(({ score }) => score),
    error_y: {
      array: scores.map(({ score, high }) => high - score),
      arrayminus: scores.map(({ score, low }) => score - low),
      color: `${color}99`,
      thickness: 1.5,
      width: 3,
    },
    mode: "markers",
    marker: { color, symbol, size: 10 },
    hoverinfo: "text",
    cliponaxis: false,
  };
}

function stillShown(entries) {
  const hidden = new Set([...document.querySelectorAll("tr[data-search][hidden]")].map((row) => row.dataset.run));
  return entries.filter(({ run }) => !hidden.has(run));
}

// Controls with one score share a line.
function controlLines(controls) {
  return [...new Set(controls.map(({ score }) => score))].map((score) => ({
    type: "line", xref: "paper", x0: 0, x1: 1, y0: score, y1: score,
    line: { color: colour("fill-plain"), width: 1, dash: "dash" },
    label: {
      text: controls.filter((control) => control.score === score).map(({ name }) => label(name)).join(", "),
      textposition: "start", yanchor: "bottom", font: { color: colour("quiet"), size: 12 },
    },
  }));
}

function costChart({ score, entries }, figure) {
  const key = figure.querySelector("select").value;
  const shown = stillShown(entries);
  const agents = shown.filter(({ group }) => group !== "control");
  const placed = agents.filter((entry) => entry[key] !== null);
  const values = placed.map((entry) => entry[key]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const traces = Object.entries(DIVISIONS).flatMap(([group, name], n) => {
    const members = placed.filter((entry) => entry.group === group);
    if (!members.length) return [];
    return {
      ...points(members, group === "unranked" ? colour("fill-plain") : COLOURS[n], SYMBOLS[n]),
      name,
      x: members.map((entry) => entry[key]),
      hovertext: members.map((entry) => described(entry, entry)),
      mode: placed.length <= MOST_LABELS ? "markers+text" : "markers",
      text: members.map((entry) => label(entry.name)),
      textposition: members.map((entry) => (entry[key] > 0.6 * most ? "middle left" : "middle right")),
    };
  });
  const logarithmic = least > 0 && most / least > 30;
  const scale = logarithmic ? { type: "log", dtick: 1, tickformat: "~r" } : { range: [0, most > 0 ? 1.1 * most : 1] };
  const { name, title, axis } = MEASURES[key];
  const missing = agents.length - placed.length;
  const note = unpriced(entries) ? "No entry reports a cost." : "";
  return {
    traces,
    xaxis: { ...axis, ...scale, title: logarithmic ? `${title} (log scale)` : title },
    yaxis: scoreAxis(score),
    shapes: controlLines(shown.filter(({ group }) => group === "control")),
    note: missing ? `Not shown: ${missing} of ${agents.length}, with no ${name} reported.` : note,
  };
}

function tierChart({ score, entries }) {
  const shown = stillShown(entries);
  const tiers = Object.keys(entries[0].tiers);
  const traces = shown.slice(0, COLOURS.length).map((entry, n, drawn) => {
    const scores = tiers.map((tier) => entry.tiers[tier]);
    const isControl = entry.group === "control";
    return {
      ...points(scores, isControl ? colour("fill-plain") : COLOURS[n], SYMBOLS[n]),
      name: label(entry.name) + (isControl ? " (control)" : ""),
      x: tiers.map((_, place) => place + 0.6 * ((n + 0.5) / drawn.length - 0.5)),
      hovertext: scores.map((each) => described(entry, each)),
    };
  });
  return {
    traces,
    xaxis: { tickvals: [...tiers.keys()], ticktext: tiers.map(label), range: [-0.5, tiers.length - 0.5], showgrid: false },
    yaxis: scoreAxis(score),
    note: traces.length < shown.length ? `The first ${traces.length} of ${shown.length}. Filter the board to see others.` : "",
  };
}

function rankChart({ seasons, lines }) {
  const drawn = lines.slice(0, COLOURS.length);
  const last = Math.max(...drawn.flatMap(({ ranks }) => ranks));
  return {
    traces: drawn.map(({ name, system, ranks }, n) => ({
      name: label(name),
      y: ranks,
      mode: "lines+markers",
      marker: { color: COLOURS[n], symbol: SYMBOLS[n], size: 10 },
      hovertext: ranks.map((rank) => `<b>${plain(name)}</b><br>${plain(system)}<br>rank ${rank}`),
      hoverinfo: "text",
    })),
    xaxis: { tickvals: [...seasons.keys()], ticktext: seasons.map(label), showgrid: false },
    yaxis: { title: "Rank", range: [last + 0.5, 0.5], tick0: 1, dtick: Math.ceil(last / 10) },
    note: drawn.length < lines.length ? `The first ${drawn.length} of ${lines.length}. The table has them all.` : "",
  };
}

function draw(figure) {
  const chart = { cost: costChart, tiers: tierChart, ranks: rankChart }[figure.dataset.chart];
  const { traces, xaxis, yaxis, shapes, note } = chart(JSON.parse(figure.querySelector("script").text), figure);
  const styled = (axis) => ({
    gridcolor: colour("sunk"), zeroline: false, fixedrange: true, automargin: true, ticklabelstandoff: 8,
    ...axis,
    title: { text: axis.title, standoff: 14, font: { color: colour("quiet"), size: 13 } },
  });
  const layout = {
    xaxis: styled(xaxis),
    yaxis: styled(yaxis),
    shapes,
    font: { family: getComputedStyle(figure).fontFamily, color: colour("text"), size: 13 },
    paper_bgcolor: colour("card"),
    plot_bgcolor: colour("card"),
    margin: { t: 10, r: 10, b: 40, l: 50 },
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("edge"), font: { color: colour("text") } },
  };
  figure.querySelector("figcaption").textContent = note;
  Plotly.react(figure.querySelector(".plot"), traces, layout, { displayModeBar: false, responsive: true });
}

function start(figures) {
  const drawAll = () => figures.forEach(draw);
  for (const select of document.querySelectorAll(".measure select")) {
    const { entries } = JSON.parse(select.closest("figure").querySelector("script").text);
    if (unpriced(entries)) select.value = "seconds";
    select.parentElement.hidden = false;
    select.addEventListener("change", drawAll);
  }
  document.addEventListener("filtered", drawAll);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  drawAll();
}

// The library is large, so it comes after the tables, and only to a page with a chart.
const figures = [...document.querySelectorAll("figure[data-chart]")];
if (figures.length) {
  document.head.append(Object.assign(document.createElement("script"), { src: LIBRARY, onload: () => start(figures) }));
}
