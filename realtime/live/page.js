// The dashboard. /readings brings every row, and /view the video and the state.
"use strict";

const SPAN_S = 15, GAP_S = 0.5, LANE = 6, REDRAW_MS = 150;
const COLOURS = ["#4cc9f0", "#ffb454", "#69db9a", "#f783ac", "#b197fc", "#ffe066"];
const element = (id) => document.getElementById(id);
const colour = (faceId) => COLOURS[faceId % COLOURS.length];

let rows = [], view = null, viewSocket = null, newest = { unixS: 0, at: 0 };

function connect(path, onMessage, onOpen = () => {}) {
  const socket = new WebSocket(`ws://${location.host}/${path}${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => onOpen(socket);
  socket.onmessage = (message) => onMessage(message.data);
  socket.onclose = () => {
    showState("not connected", "");
    drawVideo(null);
    setTimeout(() => connect(path, onMessage, onOpen), 1000);
  };
}

function ask(action, more = {}) {
  if (viewSocket?.readyState !== WebSocket.OPEN) {
    element("notice").textContent = "facsline is not running, so nothing was done.";
    return;
  }
  const source = Math.max(element("source").selectedIndex, 0);
  viewSocket.send(JSON.stringify({ do: action, source, ...more }));
}

function takeRow(text) {
  const row = JSON.parse(text);
  newest = { unixS: row.unix_time_s, at: performance.now() };
  rows.push(row);
  while (rows[0].unix_time_s < row.unix_time_s - SPAN_S) rows.shift();
}

async function takeView(buffer) {
  const bytes = new Uint8Array(buffer), end = bytes.indexOf(10);
  view = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  const chooser = element("source");
  if (chooser.length !== view.sources.length) chooser.replaceChildren(...view.sources.map(() => new Option()));
  view.sources.forEach(({ name, state }, index) => {
    const text = state === "online" ? name : `${name} (${state})`;
    if (chooser[index].text !== text) chooser[index].text = text;
  });
  const { state, pace } = view.sources[chooser.selectedIndex];
  showState(state, pace);
  element("notice").textContent = view.problem || view.notice;
  const jpeg = bytes.subarray(end + 1);
  drawVideo(jpeg.length ? await createImageBitmap(new Blob([jpeg])) : null);
  // A hidden tab gets no animation frames, and so costs no pictures.
  requestAnimationFrame(() => ask("show"));
}

function showState(state, pace) {
  element("state").textContent = element("state").className = state;
  element("pace").textContent = pace;
}

function drawVideo(image) {
  const canvas = element("video"), pen = canvas.getContext("2d");
  if (!image) return pen.clearRect(0, 0, canvas.width, canvas.height);
  [canvas.width, canvas.height] = [image.width, image.height];
  pen.drawImage(image, 0, 0);
  const scale = image.width / view.width, textPx = Math.max(image.width / 32, 11);
  image.close();
  pen.lineWidth = 2;
  pen.font = `${textPx}px system-ui, sans-serif`;
  for (const face of view.faces.filter((each) => each.face_id !== null)) {
    const [x, y, w, h] = [face.box_x, face.box_y, face.box_w, face.box_h].map((px) => px * scale);
    const label = `face ${face.face_id}${face.status === "ok" ? "" : ` ${face.status}`}`;
    pen.strokeStyle = pen.fillStyle = colour(face.face_id);
    pen.strokeRect(x, y, w, h);
    const top = Math.max(y - 1.3 * textPx, 0);
    pen.fillRect(x - 1, top, pen.measureText(label).width + 8, 1.3 * textPx);
    pen.fillStyle = "#000";
    pen.fillText(label, x + 3, top + textPx);
  }
}

// One line for each face, which runs through a lane for each AU. Unread frames are gaps.
function faceLine(faceId, own, aus, nowS) {
  const x = [], y = [];
  aus.forEach((au, lane) => {
    let lastS = -Infinity;
    for (const row of own) {
      if (row.unix_time_s - lastS > GAP_S) x.push(null), y.push(null);
      lastS = row.unix_time_s;
      x.push(lastS - nowS);
      y.push(row[au] === null ? null : row[au] - LANE * lane);
    }
  });
  return { x, y, mode: "lines", line: { color: colour(faceId), width: 1.5 } };
}

function drawCurves() {
  if (view && !document.hidden) {
    const aus = Object.keys(view.aus), name = view.sources[element("source").selectedIndex].name;
    const nowS = newest.unixS + (performance.now() - newest.at) / 1000;
    const faces = Map.groupBy(rows.filter((row) => row.source === name && row.face_id !== null), (row) => row.face_id);
    Plotly.react("curves", [...faces].map(([id, own]) => faceLine(id, own, aus, nowS)), {
      paper_bgcolor: "#14171c", plot_bgcolor: "#1b2028", font: { color: "#c5ccd8" }, showlegend: false,
      margin: { l: 185, r: 10, t: 0, b: 40 },
      xaxis: { range: [-SPAN_S, 0], title: { text: "Seconds. Each lane runs from 0 to 5." }, gridcolor: "#2a313d", zeroline: false },
      yaxis: {
        range: [LANE * (1 - aus.length) - 1, LANE], gridcolor: "#39424f", zeroline: false, ticklabelstandoff: 6, ticklabelshift: -9,
        tickvals: aus.map((_, lane) => -LANE * lane), ticktext: aus.map((au) => `${au} ${view.aus[au]}`),
      },
      shapes: view.marks.map((s) => ({ type: "line", x0: s - nowS, x1: s - nowS, yref: "paper", y0: 0, y1: 1, line: { color: "#fff", dash: "dot", width: 1 } })),
    }, { staticPlot: true, responsive: true });
  }
  setTimeout(drawCurves, REDRAW_MS);
}

element("calibrate").onclick = () => ask("calibrate");
element("actions").onsubmit = (event) => {
  event.preventDefault();
  ask("mark", { label: element("label").value });
};
connect("readings", takeRow);
connect("view", takeView, (socket) => {
  viewSocket = socket;
  ask("show");
});
drawCurves();
