// Looks up points that Python worked out. Nothing here computes a figure that is shown.
// All that the reader has done is in `state`. Events only call `update`, and `render` makes the page agree with it.
(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const table = document.querySelector("#ranking table");
  if (!table || !byId("explore")) return;
  const { curves, settings, parameters, windows, label, hasReview, config, entries } = JSON.parse(byId("explorer").textContent);
  const rows = [...table.tBodies[0].rows];
  const headers = [...table.tHead.rows[0].cells];
  const [plot, menu, slider] = ["plot", "setting", "slider"].map(byId);
  const frame = { left: 62, top: 10, width: 318, height: 326 };

  // A choice is a curve and a place on it. There is none while the filters match no curve.
  const bestOf = (curve) => curve && { curve, at: curve.best };
  const start = { filters: parameters.map(() => -1), choice: bestOf(curves[0]), hover: null, zoom: true, sort: null, status: "" };
  let state = start;

  const isListed = (row, filters) => filters.every((wanted, at) => wanted < 0 || settings[row].values[at] === wanted);
  const listedCurves = (filters = state.filters) => curves.filter((curve) => isListed(curve.row, filters));
  const nameOf = (curve) => settings[curve.row].name + (curve.class ? `: ${curve.class}` : "");
  const referenceFor = (choice) => bestOf(curves.find((each) => each.class === (choice ?? start.choice).curve.class));
  const codesOf = ({ curve, at }) => curve.points[at].split("|")[0].split(" ");
  const cellsOf = ({ curve, at }) => [nameOf(curve), ...curve.points[at].split("|").slice(1)];

  function update(changes) {
    const before = state;
    state = { ...state, hover: null, status: "", ...changes };
    render(before);
  }

  function choose(curve, at = curve.best) {
    update({ choice: { curve, at: Math.max(0, Math.min(at, curve.points.length - 1)) } });
  }

  function filter(filters) {
    const listed = listedCurves(filters);
    const choice = listed.includes(state.choice?.curve) ? state.choice : bestOf(listed[0]);
    const count = rows.filter((_, row) => isListed(row, filters)).length;
    const status = count ? `${count} of ${rows.length} settings listed${choice ? "" : ", and none of them has a curve here"}.` : "No setting has all of these values.";
    update({ filters, choice, status });
  }

  // Taking a choice away

  /** As codes. The top class gets a review threshold only if the config has one, or the choice reviews some cases. */
  function cutoffsOf(choice) {
    const [code, review] = codesOf(choice);
    const classes = settings[choice.curve.row].classes?.map(([key, name, own]) => [key, name, key === choice.curve.target ? code : own]);
    return { code, classes, review: hasReview || review !== "all" ? review : undefined };
  }

  function configOf(choice) {
    const { values, direction, flipped } = settings[choice.curve.row];
    const { code, classes, review } = cutoffsOf(choice);
    const typed = (own) => (isNaN(own) ? ((own === "none") === (direction === ">=") ? ".inf" : "-.inf") : own);
    const among = parameters.flatMap(({ key, texts }, at) => (values[at] < 0 ? [] : [`${key}: ${texts[values[at]]}`]));
    const hasThreshold = !classes && code !== "top" && code !== "answers";
    return [
      "# In place of `recommend` in your config:",
      "recommend:",
      ...config[review ? 1 : 0],
      among.length && `  among: {${among.join(", ")}}`,
      flipped && "  flipped: true",
      hasThreshold && `  threshold: ${typed(code)}`,
      classes && `  thresholds: {${classes.map(([key, , own]) => `${key}: ${typed(own)}`).join(", ")}}`,
      review && `  review: ${review === "answers" ? "true" : typed(review)}`,
    ].filter(Boolean).join("\n");
  }

  function ruleOf(choice) {
    const { direction, rule } = settings[choice.curve.row];
    const { code, classes, review } = cutoffsOf(choice);
    const cut = (own) => (isNaN(own) ? `"kind": "${own}", "threshold": null` : `"kind": "threshold", "threshold": ${own}`);
    const facing = (own) => `${cut(own)}, "direction": "${direction}"`;
    const cutoffs = classes ? `"classes": {${classes.map(([, name, own]) => `${name}: {${facing(own)}}`).join(", ")}}` : facing(code);
    const lines = [...rule.map((at) => entries[at]), cutoffs, review && `"review": {${cut(review)}}`];
    return `{\n ${lines.filter(Boolean).join(",\n ")}\n}\n`;
  }

  function rankingAsCsv() {
    const cell = ({ textContent: text }) => `"${/^\s*[=+\-@]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
    return "\ufeff" + [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells].map(cell).join(",") + "\r\n").join("");
  }

  function download(name, type, text) {
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
  }

  async function copy() {
    const { choice } = state;
    const isCopied = await navigator.clipboard?.writeText(configOf(choice) + "\n").then(() => true, () => false);
    if (state.choice !== choice) return;
    update({ status: isCopied ? "Copied." : "Selected: copy it with the keyboard." });
    if (!isCopied) getSelection().selectAllChildren(byId("snippet"));
  }

  // The chart

  const axes = () => windows[state.zoom ? 0 : windows.length - 1];
  const across = (x) => frame.left + (frame.width * x) / axes()[0].high;
  const down = (y) => frame.top + (frame.height * y) / (1 - axes()[1].low);
  const placeOf = ({ curve, at }) => ({ x: across(curve.x[at]), y: down(curve.y[at]) });
  const isInView = ({ x, y }) => x <= frame.left + frame.width + 0.5 && y <= frame.top + frame.height + 0.5;
  /** A lone point is a line of no length, which round ends make a dot. */
  const pathOf = ({ x, y }) => "M" + x.map((own, at) => `${across(own).toFixed(1)} ${down(y[at]).toFixed(1)}`).join("L") + "h0";

  function add(parent, tag, attributes = {}, text = "") {
    const element = document.createElementNS(parent.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  function drawFamily() {
    const [x, y] = axes();
    const [right, bottom] = [frame.left + frame.width, frame.top + frame.height];
    plot.replaceChildren();
    add(add(plot, "clipPath", { id: "plot-frame" }), "path", { d: `M${frame.left - 4} ${frame.top - 4}H${right + 4}V${bottom + 4}H${frame.left - 4}z` });
    for (const [at, text] of x.ticks) {
      add(plot, "path", { class: "grid", d: `M${across(at)} ${frame.top}V${bottom}` });
      add(plot, "text", { x: across(at), y: bottom + 17, "text-anchor": "middle" }, text);
    }
    for (const [at, text] of y.ticks) {
      add(plot, "path", { class: "grid", d: `M${frame.left} ${down(1 - at)}H${right}` });
      add(plot, "text", { x: frame.left - 6, y: down(1 - at) + 4, "text-anchor": "end" }, text);
    }
    const title = { class: "axis", "text-anchor": "middle" };
    add(plot, "text", { ...title, x: (frame.left + right) / 2, y: bottom + 37 }, x.title);
    add(plot, "text", { ...title, transform: `translate(12 ${(frame.top + bottom) / 2}) rotate(-90)` }, y.title);
    const inside = add(plot, "g", { "clip-path": "url(#plot-frame)" });
    const pathsWhere = (test) => listedCurves().filter(test).map(pathOf).join("");
    if (codesOf(start.choice).length === 1 && codesOf(start.choice)[0] !== "top") add(inside, "path", { class: "chance", d: pathOf({ x: [0, 1], y: [1, 0] }) });
    add(inside, "path", { class: "family", d: pathsWhere((curve) => curve.x.length > 1) });
    add(inside, "path", { class: "family dots", d: pathsWhere((curve) => curve.x.length === 1) });
    add(inside, "g", { id: "lines" });
    add(plot, "g", { id: "marks" });
  }

  function drawChoices(chosen, reference) {
    const [lines, marks, taken] = [byId("lines"), byId("marks"), []];
    lines.replaceChildren();
    marks.replaceChildren();

    /** Under the point and to its right, where a curve leaves room, or lower down if `tries` allow. */
    function write(text, { x, y }, kind, tries) {
      const width = Math.min(7 * text.length, frame.width);
      const left = Math.min(x + 9, frame.left + frame.width + 14 - width);
      for (let step = 0; step < tries; step++) {
        const base = y + 17 * (step + 1) > frame.top + frame.height ? y - 12 - 17 * step : y + 17 * (step + 1);
        if (taken.every((box) => Math.abs(box.base - base) > 15 || left > box.left + box.width || box.left > left + width)) {
          taken.push({ left, base, width });
          return add(marks, "text", { class: kind, x: left, y: base }, text);
        }
      }
    }

    const short = (text) => (text.length > 44 ? `${text.slice(0, 43)}…` : text);
    const drawn = [["recommended", reference, label], ["chosen", chosen, "Your choice"]].filter(([, choice]) => choice);
    for (const [kind, choice, role] of drawn) {
      add(lines, "path", { id: `${kind}-curve`, d: pathOf(choice.curve) });
      const place = placeOf(choice);
      if (!isInView(place)) continue;
      add(marks, "circle", { id: `${kind}-point`, cx: place.x, cy: place.y, r: kind === "chosen" ? 5 : 8 });
      const isSame = kind === "chosen" && choice.curve === reference.curve && choice.at === reference.at;
      if (!isSame) write(short(`${role}: ${nameOf(choice.curve)}`), place, `${kind} name`, 4);
    }
    for (const [kind, { curve }] of drawn.filter(([kind]) => kind === "recommended" || chosen.curve !== reference.curve)) {
      // Of the stops in each stretch of the curve, that with the roundest threshold.
      const roundest = new Map();
      curve.points.forEach((_, at) => {
        const [place, text] = [placeOf({ curve, at }), cellsOf({ curve, at })[1]];
        const stretch = Math.floor((place.x - place.y + 800) / 75);
        if (isInView(place) && /[≥≤<>]/.test(text) && !(roundest.get(stretch)?.text.length <= text.length)) roundest.set(stretch, { place, text });
      });
      for (const { place, text } of roundest.values()) {
        if (write(text, place, kind, 1)) add(marks, "circle", { class: kind, cx: place.x, cy: place.y, r: 2.5 });
      }
    }
    byId("outside").hidden = !chosen || isInView(placeOf(chosen));
  }

  function nearest(event, among) {
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
    let best = { away: Infinity };
    for (const curve of among) {
      curve.x.forEach((x, at) => {
        // The curve in hand keeps the pointer unless another is clearly nearer.
        const away = Math.hypot(across(x) - pointer.x, down(curve.y[at]) - pointer.y) + (curve === state.choice.curve ? 0 : 3);
        if (away < best.away) best = { away, curve, at };
      });
    }
    return best;
  }

  // From the state to the page

  function render(before = {}) {
    const changed = (...keys) => keys.some((key) => state[key] !== before[key]);
    const { choice, filters } = state;
    if (changed("filters", "zoom")) drawFamily();
    if (changed("filters")) {
      rows.forEach((row, at) => (row.hidden = !isListed(at, filters)));
      menu.replaceChildren(...listedCurves().map((curve) => new Option(nameOf(curve), curves.indexOf(curve))));
      for (const [at, choices] of filterMenus) choices.value = filters[at];
    }
    if (changed("sort")) renderOrder();
    if (changed("choice")) renderChoice(before.choice);
    const [shown, reference] = [state.hover ?? choice, referenceFor(state.hover ?? choice)];
    drawChoices(shown, reference);
    const columns = [shown && cellsOf(shown), cellsOf(reference)];
    [...byId("readout").tBodies[0].rows].forEach((row, at) => columns.forEach((cells, side) => (row.cells[side + 1].textContent = cells?.[at] ?? "")));
    byId("zoom").checked = state.zoom;
    byId("status").textContent = state.status;
  }

  function renderChoice(before) {
    const { choice } = state;
    for (const id of ["setting", "slider", "back", "forward", "copy", "save"]) byId(id).disabled = !choice;
    byId("snippet").textContent = choice ? configOf(choice) : "";
    table.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (!choice) return;
    const [row, box] = [rows[choice.curve.row], table.parentElement];
    row.setAttribute("aria-current", "true");
    if (before && choice.curve.row !== before.curve.row) box.scrollTop = row.offsetTop - box.clientHeight / 2;
    menu.value = curves.indexOf(choice.curve);
    Object.assign(slider, { max: choice.curve.points.length - 1, value: choice.at });
    const names = [...byId("readout").tBodies[0].rows].map((each) => each.cells[0].textContent);
    slider.setAttribute("aria-valuetext", cellsOf(choice).map((text, at) => `${names[at]} ${text}`).slice(1, 5).join(", "));
  }

  function renderOrder() {
    const { header, isReversed } = state.sort ?? { header: headers[0] };
    const known = header.dataset.rows.split(" ").filter(Boolean).map((at) => rows[at]);
    table.tBodies[0].append(...new Set([...(isReversed ? known.reverse() : known), ...rows]));
    for (const each of headers) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", (header.dataset.first === "ascending") === !isReversed ? "ascending" : "descending");
    table.parentElement.scrollTop = 0;
  }

  // From the reader to the state

  const filterMenus = parameters.flatMap(({ label: name, labels }, place) => {
    if (labels.length < 2) return [];
    const choices = add(add(byId("filters"), "label", {}, `${name} `), "select", { autocomplete: "off" });
    choices.append(new Option("all", -1), ...labels.map((text, at) => new Option(text, at)));
    choices.onchange = () => filter(state.filters.map((wanted, at) => (at === place ? Number(choices.value) : wanted)));
    return [[place, choices]];
  });
  for (const header of headers) {
    const button = add(header, "button", { type: "button" });
    button.append(...[...header.childNodes].filter((node) => node !== button));
    button.onclick = () => update({ sort: { header, isReversed: (state.sort?.header ?? headers[0]) === header && !state.sort?.isReversed } });
  }
  table.tBodies[0].onclick = (event) => {
    const own = curves.filter((curve) => rows[curve.row] === event.target.closest("tr"));
    if (own.length) choose(own.find((curve) => curve.class === state.choice?.curve.class) ?? own[0]);
    else update({ status: "That setting has no curve here." });
  };
  function pick(event, among = listedCurves()) {
    const { curve, at } = nearest(event, among);
    if (curve) choose(curve, at);
  }
  // A finger that goes down may be about to scroll, so it picks only by a whole tap.
  let touched;
  plot.onpointerup = (event) => {
    if (event.pointerType === "touch" && Math.hypot(event.clientX - touched.x, event.clientY - touched.y) < 10) pick(event);
  };
  plot.onpointerdown = (event) => {
    touched = { x: event.clientX, y: event.clientY };
    if (event.pointerType === "touch" || event.button) return;
    plot.setPointerCapture(event.pointerId);
    pick(event);
  };
  plot.onpointermove = (event) => {
    if (event.pointerType === "touch" || !state.choice) return;
    if (plot.hasPointerCapture(event.pointerId)) return pick(event, [state.choice.curve]);
    const found = nearest(event, listedCurves());
    update({ hover: found.away < 30 ? found : null, status: state.status });
  };
  plot.onpointerleave = () => update({ status: state.status });
  slider.oninput = () => choose(state.choice.curve, slider.valueAsNumber);
  byId("back").onclick = () => choose(state.choice.curve, state.choice.at - 1);
  byId("forward").onclick = () => choose(state.choice.curve, state.choice.at + 1);
  menu.onchange = () => choose(curves[menu.value]);
  byId("zoom").onchange = (event) => update({ zoom: event.target.checked });
  byId("reset").onclick = () => update(start);
  byId("copy").onclick = copy;
  byId("save").onclick = () => download("rule.json", "application/json", ruleOf(state.choice));
  byId("download").onclick = () => download("ranking.csv", "text/csv", rankingAsCsv());
  addEventListener("pageshow", () => render()); // after Back, a browser may have put other values in the controls

  byId("zoom-label").hidden = windows.length < 2;
  for (const each of document.querySelectorAll("#explore, #to-explore")) each.hidden = false;
  table.classList.add("live");
  render();
})();
