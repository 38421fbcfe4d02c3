// Draws the report from the JSON in its page. Names reach the page only as text.
"use strict";

const LANE = 6, LANE_PX = 44, COLUMNS = 900, MAX_ROWS = 1000;
const COLOURS = ["#1f6fd0", "#e07b00", "#1c8c4e", "#c2378a", "#7a52cc", "#8a7a00"];
const element = (id) => document.getElementById(id);
const { videos, active, steps } = JSON.parse(element("data").textContent);
const percent = (share) => (share === null ? null : `${(100 * share).toFixed(1)}%`);
const fixed = (value, places = 2) => value?.toFixed(places);
const records = (columns) => Object.values(columns)[0]?.map((_, row) =>
  Object.fromEntries(Object.entries(columns).map(([name, cells]) => [name, cells[row]]))) ?? [];

let video = null, faces = [];

function fill(id, items, columns, open) {
  const table = element(id);
  table.replaceChildren();
  const head = table.insertRow();
  for (const name of Object.keys(columns)) head.appendChild(document.createElement("th")).textContent = name;
  for (const item of items) {
    const row = table.insertRow();
    for (const cell of Object.values(columns)) row.insertCell().textContent = cell(item) ?? "";
    if (open) Object.assign(row, { className: "opens", tabIndex: 0, onclick: () => open(item), onkeydown: (key) => key.key === "Enter" && open(item) });
  }
}

async function unpack({ id, count, packed }) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const buffer = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  return { id, count, times: new Float32Array(buffer, 0, count), afterGap: new Uint8Array(buffer, 4 * count, count), levels: new Uint8Array(buffer, 5 * count) };
}

// The lowest and highest frame of each column of pixels, so that no blink is lost at any zoom.
function line(face, aus, [fromS, toS]) {
  const x = [], y = [], text = [], { times, afterGap, count } = face, columnS = (toS - fromS) / COLUMNS;
  const first = Math.max(times.findLastIndex((time) => time < fromS), 0);
  aus.forEach((au, lane) => {
    const levels = face.levels.subarray(lane * count);
    for (let start = first, end; start < count && (start === first || times[start - 1] <= toS); start = end) {
      let low = start, high = start;
      for (end = start + 1; end < count && times[end] - times[start] < columnS; end++) {
        if (levels[end] < levels[low]) low = end;
        if (levels[end] > levels[high]) high = end;
      }
      if (start === first || (afterGap[start] && times[start] - times[start - 1] >= columnS)) x.push(null), y.push(null), text.push("");
      for (const at of new Set([Math.min(low, high), Math.max(low, high)])) {
        x.push(times[at]), y.push(levels[at] / steps - LANE * lane), text.push(`${au} ${fixed(levels[at] / steps)}`);
      }
    }
  });
  return { x, y, text, name: `face ${face.id}`, mode: count > 1 ? "lines" : "markers", hovertemplate: "%{text} at %{x:.2f} s",
           line: { color: COLOURS[face.id % COLOURS.length], width: 1.2 } };
}

function draw(range) {
  const aus = Object.keys(video.aus), bottom = LANE * (1 - aus.length) - 0.5, plain = { hoverinfo: "skip", mode: "lines" };
  const gaps = { ...plain, name: "no face read", fill: "toself", fillcolor: "#0002", line: { width: 0 },
                 x: video.gaps.flatMap(([a, b]) => [a, a, b, b, null]), y: video.gaps.flatMap(() => [bottom, LANE, LANE, bottom, null]) };
  const limits = { ...plain, name: "active", line: { color: "#aab", width: 1, dash: "dot" },
                   x: aus.flatMap(() => [...range, null]), y: aus.flatMap((_, lane) => [active - LANE * lane, active - LANE * lane, null]) };
  return Plotly.react("curves", [gaps, limits, ...faces.map((face) => line(face, aus, range))], {
    height: LANE_PX * aus.length + 110, margin: { l: 190, r: 10, t: 30, b: 50 }, showlegend: faces.length < 12,
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
    xaxis: { range: [...range], title: { text: "Seconds. Each lane runs from 0 to 5. Drag to zoom, and double-click to go back." }, zeroline: false },
    yaxis: { range: [bottom, LANE], fixedrange: true, zeroline: false, ticklabelshift: -14, ticklabelstandoff: 6,
             tickvals: aus.map((_, lane) => -LANE * lane), ticktext: aus.map((au) => `${au} ${video.aus[au]}`) },
  }, { displayModeBar: false, responsive: true, doubleClick: false });
}

function zoomTo(fromS, toS) {
  draw([fromS - 2, toS + 2]);
  element("curves").scrollIntoView();
}

function showEvents() {
  const events = records(video.events ?? {}).filter((event) => event.AU === element("au").value);
  element("more").textContent = !video.events || events.length > MAX_ROWS ? "Not all are listed here. The CSV of events has them all." : "";
  fill("events", events.slice(0, MAX_ROWS), {
    "Face": (e) => e.face_id, "Onset, s": (e) => fixed(e.onset_s), "Peak, s": (e) => fixed(e.peak_s), "Offset, s": (e) => fixed(e.offset_s),
    "Peak level": (e) => fixed(e.peak), "Cut off at": (e) => [e.cut_start && "start", e.cut_end && "end"].filter(Boolean).join(", "),
  }, (event) => zoomTo(event.onset_s, event.offset_s));
}

async function show(chosen) {
  const unpacked = await Promise.all((chosen.faces ?? []).map(unpack));
  [video, faces] = [chosen, unpacked];
  element("name").textContent = video.name;
  const facts = Object.entries({ ...video.labels, ...video.madeBy }).filter(([name, value]) => value && name !== "complete");
  element("about").textContent = facts.map(([name, value]) => `${name}: ${value}`).join(" · ")
    + (video.faces ? "" : " · This page has no room for its curves. Run report on its file alone.");
  fill("summary", records(video.summary).slice(0, MAX_ROWS), {
    "AU": (s) => `${s.AU} ${video.aus[s.AU]}`, "Face": (s) => s.face_id, "Read, s": (s) => fixed(s.read_s, 1), "Active": (s) => percent(s.active_share),
    "Mean": (s) => fixed(s.mean), "Peak": (s) => fixed(s.peak), "Events": (s) => s.events, "Events a minute": (s) => fixed(s.events_per_min, 1),
  });
  element("au").replaceChildren(...Object.entries(video.aus).map(([au, name]) => new Option(`${au} ${name}`, au, false, au === "AU12")));
  showEvents();
  fill("gaps", video.gaps.slice(0, 50), { "From, s": ([a]) => fixed(a), "To, s": ([, b]) => fixed(b), "Seconds": ([a, b]) => fixed(b - a) }, (gap) => zoomTo(...gap));
  await draw(video.spanS);
}

fill("videos", videos, {
  "Curves": (v) => v.name, "Participant": (v) => v.labels.participant, "Condition": (v) => v.labels.condition,
  "Seconds": (v) => fixed(v.spanS[1] - v.spanS[0], 1), "Frames": (v) => v.frames, "Read": (v) => percent(v.readShare), "Faces": (v) => v.faceCount, "Gaps": (v) => v.gapCount,
  "Unread rows": (v) => Object.entries(v.rows).filter(([status]) => status !== "ok").map(([status, count]) => `${count} ${status}`).join(", "),
  "Whole": (v) => ({ 0: "NO", 1: "yes" })[v.madeBy.complete] ?? "not known",
}, (chosen) => show(chosen).then(() => element("name").scrollIntoView()));
element("au").onchange = showEvents;
show(videos[0]).then(() => {
  element("curves").on("plotly_relayout", (change) => "xaxis.range[0]" in change && draw(element("curves").layout.xaxis.range));
  element("curves").on("plotly_doubleclick", () => draw(video.spanS));
});
