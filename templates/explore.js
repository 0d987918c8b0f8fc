// Looks up points that Python worked out. Nothing here computes a figure that is shown.
(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const table = document.querySelector("#ranking table");
  if (!table || !byId("explore")) return;
  const { curves, parameters, otherAxes, hasOwnGrids, rows: rowValues, names, windows, isTop } = JSON.parse(byId("explorer").textContent);
  const rows = [...table.tBodies[0].rows];
  const [plot, menu, slider] = ["plot", "setting", "slider"].map(byId);
  const frame = { left: 56, top: 10, width: 326, height: 326 };
  const filters = parameters.map(() => -1);
  const start = { curve: curves[0], at: curves[0].best };
  let pinned = start;

  const isListed = (row) => filters.every((wanted, at) => wanted < 0 || rowValues[row][at] === wanted);
  const listedCurves = () => curves.filter((curve) => isListed(curve.row));
  const nameOf = (curve) => names[curve.row] + (curve.class ? `: ${curve.class}` : "");
  const recommendedFor = (curve) => curves.find((each) => each.class === curve.class);
  const axes = () => windows[byId("zoom").checked ? 0 : windows.length - 1];
  const across = (fpr) => frame.left + (frame.width * fpr) / axes()[0].high;
  const down = (fnr) => frame.top + (frame.height * fnr) / (1 - axes()[1].low);
  const pathOf = (curve) => "M" + curve.x.map((x, at) => `${across(x).toFixed(1)} ${down(curve.y[at]).toFixed(1)}`).join("L");

  function add(parent, tag, attributes = {}, text = "") {
    const element = document.createElementNS(parent.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  function cellsOf({ curve, at }) {
    return [nameOf(curve), ...curve.points[at].split("|").slice(1)];
  }

  function configOf({ curve, at }) {
    const [threshold, review] = curve.points[at].split("|")[0].split(" ").map((code) => (isNaN(code) ? "" : code));
    const quoted = (text) => (/^\w[\w.-]*$/.test(text) ? text : JSON.stringify(text));
    const values = [
      ...parameters.flatMap(({ name, texts }, place) => {
        const value = rowValues[curve.row][place];
        return value < 0 ? [] : [`  ${quoted(name)}: [${quoted(texts[value])}]`];
      }),
      ...Object.entries(otherAxes).map(([name, axis]) => `  ${quoted(name)}: ${JSON.stringify(axis)}`),
    ];
    return [
      "# In place of these keys in your config:",
      ...(hasOwnGrids ? ["# First remove the `grid` under each model, which would override this one."] : []),
      ...(values.length ? ["grid:", ...values] : []),
      "recommend:",
      isTop ? "  predict: top" : threshold ? `  threshold: ${threshold}` : "  # This point has no threshold.",
      ...(review ? [`  review: ${review}`] : []),
      ...(curve.flipped ? ["# Set `direction: lower` under `predictions`."] : []),
      ...(curve.class ? ["# Name this class under `positive`."] : []),
    ].join("\n");
  }

  function drawChart() {
    const [x, y] = axes();
    const [right, bottom] = [frame.left + frame.width, frame.top + frame.height];
    plot.replaceChildren();
    add(add(plot, "clipPath", { id: "plot-frame" }), "path", { d: `M${frame.left - 2} ${frame.top - 2}H${right + 2}V${bottom + 2}H${frame.left - 2}z` });
    for (const [at, text] of x.ticks) {
      add(plot, "path", { class: "grid", d: `M${across(at)} ${frame.top}V${bottom}` });
      add(plot, "text", { x: across(at), y: bottom + 16, "text-anchor": "middle" }, text);
    }
    for (const [at, text] of y.ticks) {
      add(plot, "path", { class: "grid", d: `M${frame.left} ${down(1 - at)}H${right}` });
      add(plot, "text", { x: frame.left - 6, y: down(1 - at) + 4, "text-anchor": "end" }, text);
    }
    const title = { class: "axis", "text-anchor": "middle" };
    add(plot, "text", { ...title, x: (frame.left + right) / 2, y: bottom + 36 }, x.title);
    add(plot, "text", { ...title, transform: `translate(11 ${(frame.top + bottom) / 2}) rotate(-90)` }, y.title);
    const inside = add(plot, "g", { "clip-path": "url(#plot-frame)" });
    add(inside, "path", { class: "chance", d: pathOf({ x: [0, 1], y: [1, 0] }) });
    add(inside, "path", { class: "family", d: listedCurves().map(pathOf).join("") });
    add(inside, "path", { id: "chosen-curve" });
    add(plot, "circle", { id: "recommended-point", r: 8 });
    add(plot, "circle", { id: "chosen-point", r: 5 });
    menu.replaceChildren(...listedCurves().map((curve) => new Option(nameOf(curve), curves.indexOf(curve))));
  }

  function show(choice) {
    const reference = { curve: recommendedFor(choice.curve), at: recommendedFor(choice.curve).best };
    byId("chosen-curve").setAttribute("d", pathOf(choice.curve));
    [choice, reference].forEach((each, column) => {
      const dot = byId(column ? "recommended-point" : "chosen-point");
      dot.setAttribute("cx", Math.min(across(each.curve.x[each.at]), frame.left + frame.width));
      dot.setAttribute("cy", Math.min(down(each.curve.y[each.at]), frame.top + frame.height));
      cellsOf(each).forEach((text, row) => (byId("readout").tBodies[0].rows[row].cells[column + 1].textContent = text));
    });
    const [, threshold, caught, , falseAlarms] = cellsOf(choice);
    Object.assign(slider, { max: choice.curve.points.length - 1, value: choice.at });
    slider.setAttribute("aria-valuetext", `${threshold}: ${caught} caught, ${falseAlarms} false alarms`);
    menu.value = curves.indexOf(choice.curve);
    byId("snippet").textContent = configOf(choice);
  }

  function pin(curve, at = curve.best) {
    rows[pinned.curve.row].removeAttribute("aria-current");
    rows[curve.row].setAttribute("aria-current", "true");
    const box = table.parentElement;
    if (curve.row !== pinned.curve.row) box.scrollTop = rows[curve.row].offsetTop - box.clientHeight / 2;
    show((pinned = { curve, at }));
  }

  function nearest(event, among) {
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
    let best = { away: Infinity };
    for (const curve of among) {
      curve.x.forEach((x, at) => {
        // The curve in hand keeps the pointer unless another is clearly nearer.
        const away = Math.hypot(across(x) - pointer.x, down(curve.y[at]) - pointer.y) + (curve === pinned.curve ? 0 : 3);
        if (away < best.away) best = { away, curve, at };
      });
    }
    return best;
  }

  function applyFilters() {
    rows.forEach((row, at) => (row.hidden = !isListed(at)));
    drawChart();
    const listed = listedCurves();
    byId("status").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} settings listed.`;
    if (listed.length && !listed.includes(pinned.curve)) pin(listed[0]);
    else show(pinned);
  }

  function sortBy(header) {
    const rising = header.getAttribute("aria-sort") !== "ascending";
    const text = (row) => row.cells[header.cellIndex].textContent;
    const number = (row) => parseFloat(text(row).replace("−", "-").replace(/[≥≤<,]/g, ""));
    const collator = new Intl.Collator("en", { numeric: true });
    const sign = rising ? 1 : -1;
    const order = header.cellIndex === 1
      ? (a, b) => sign * collator.compare(text(a), text(b))
      : (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b));
    for (const each of header.parentElement.cells) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", rising ? "ascending" : "descending");
    table.tBodies[0].append(...[...rows].sort(order));
  }

  function download() {
    const cell = ({ textContent: text }) => `"${/^\s*[=+\-@]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
    const lines = [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells].map(cell).join(",") + "\r\n");
    const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: "ranking.csv" }).click();
  }

  async function copy() {
    try {
      await navigator.clipboard.writeText(byId("snippet").textContent + "\n");
      byId("status").textContent = "Copied.";
    } catch {
      getSelection().selectAllChildren(byId("snippet"));
      byId("status").textContent = "Selected: copy it with the keyboard.";
    }
  }

  const filterMenus = parameters.flatMap(({ label: name, labels: texts }, place) => {
    if (texts.length < 2 || (texts.length > 12 && texts.length === rows.length)) return []; // it would group nothing
    const choices = add(add(byId("filters"), "label", {}, `${name} `), "select");
    choices.append(new Option("all", -1), ...texts.map((text, at) => new Option(text, at)));
    choices.onchange = () => {
      filters[place] = Number(choices.value);
      applyFilters();
    };
    return [choices];
  });
  for (const header of table.tHead.rows[0].cells) {
    const label = header.textContent;
    header.textContent = "";
    add(header, "button", { type: "button" }, label).onclick = () => sortBy(header);
  }
  table.tBodies[0].onclick = (event) => {
    const own = curves.filter((curve) => rows[curve.row] === event.target.closest("tr"));
    if (own.length) pin(own.find((curve) => curve.class === pinned.curve.class) ?? own[0]);
    byId("status").textContent = own.length ? "" : "With several classes, only the first three settings have curves here.";
  };
  plot.onpointerdown = (event) => {
    const { curve, at } = nearest(event, listedCurves());
    if (!curve) return;
    plot.setPointerCapture(event.pointerId);
    pin(curve, at);
  };
  plot.onpointermove = (event) => {
    const found = nearest(event, event.buttons ? [pinned.curve] : listedCurves());
    if (event.buttons) pin(found.curve, found.at);
    else show(found.away < 30 ? found : pinned);
  };
  plot.onpointerleave = () => show(pinned);
  slider.oninput = () => pin(pinned.curve, slider.valueAsNumber);
  menu.onchange = () => pin(curves[menu.value]);
  byId("zoom").onchange = applyFilters;
  byId("reset").onclick = () => {
    filters.fill(-1);
    filterMenus.forEach((each) => (each.value = -1));
    applyFilters();
    pin(start.curve);
  };
  byId("copy").onclick = copy;
  byId("download").onclick = download;

  byId("zoom-label").hidden = windows.length < 2;
  for (const each of document.querySelectorAll("#explore, #to-explore")) each.hidden = false;
  table.classList.add("live");
  drawChart();
  pin(start.curve);
})();
