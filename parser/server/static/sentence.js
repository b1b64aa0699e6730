// One sentence's card: its tree, its table of words, and its transitions.

import { createElement, fetchJson, reportErrors, saveFile } from "./common.js";

const COLUMNS = {
  ID: (word) => word.id,
  Form: (word) => word.form,
  Lemma: (word) => word.lemma,
  UPOS: (word) => word.upos,
  XPOS: (word) => word.xpos,
  Head: (word) => word.head,
  Relation: (word) => word.deprel,
  Confidence: (word) => word.confidence?.toFixed(2),
  Enhanced: (word) => word.deps?.map((edge) => edge.join(":")).join(" "),
  Features: (word) => Object.entries(word.feats).map((item) => item.join("=")).join(" "),
};

/** `drawing` is an item of the response of /page/draw. */
export function createSentenceCard(drawing, { number, conllu, model, uncertainBelow }) {
  const template = document.getElementById("sentence-template");
  const card = document.importNode(template.content.firstElementChild, true);
  const select = (selector) => card.querySelector(selector);
  const direction = drawing.direction ?? "auto";
  select(".number").textContent = number;
  Object.assign(select("h2"), { textContent: drawing.text, dir: direction });
  if (drawing.error) {
    select(".error").textContent = drawing.error;
    select(".actions").hidden = select(".tree").hidden = true;
    return card;
  }
  const svg = new DOMParser().parseFromString(drawing.svg, "image/svg+xml").documentElement;
  Object.assign(select(".tree"), { dir: direction, ariaLabel: `Tree of sentence ${number}` });
  select(".tree").append(svg);
  select(".save-tree").onclick = () => saveFile(`sentence-${number}.svg`, drawing.svg);

  const addPanel = (button, panel, fillPanel) => {
    let isFilled = false;
    button.onclick = () =>
      reportErrors(select(".error"), async () => {
        if (!isFilled) await fillPanel(panel);
        isFilled = true;
        panel.hidden = !panel.hidden;
        button.ariaExpanded = String(!panel.hidden);
      });
  };
  addPanel(select(".toggle-table"), select(".words"), (panel) =>
    fillTable(panel, drawing.words, uncertainBelow),
  );
  addPanel(select(".toggle-trace"), select(".trace"), async (panel) =>
    fillTrace(panel, await fetchJson("page/trace", { conllu, model }), direction),
  );
  return card;
}

function fillTable(panel, words, uncertainBelow) {
  const columns = Object.entries(COLUMNS).filter(([, getValue]) =>
    words.some((word) => (getValue(word) ?? "") !== ""),
  );
  const rows = words.map((word) => {
    const cells = columns.map(([, getValue]) =>
      createElement("td", createElement("bdi", getValue(word) ?? "")),
    );
    const row = createElement("tr", ...cells);
    row.classList.toggle("uncertain", (word.confidence ?? 1) < uncertainBelow);
    return row;
  });
  const headings = columns.map(([name]) => createElement("th", name));
  panel.querySelector("thead tr").replaceChildren(...headings);
  panel.querySelector("tbody").replaceChildren(...rows);
}

function fillTrace(panel, steps, direction) {
  const select = (selector) => panel.querySelector(selector);
  const slider = select("input");
  const isolateText = (text) => createElement("bdi", text);
  const setItems = (selector, items) =>
    select(selector).replaceChildren(...items.map((item) => createElement("span", ...item)));

  const showStep = (stepNumber) => {
    slider.value = stepNumber; // The slider clamps it.
    const number = slider.valueAsNumber;
    const { stack, buffer, move, probability } = steps[number - 1];
    const arcs = steps.slice(0, number).flatMap((step) => (step.arc ? [step.arc] : []));
    setItems(".stack", stack.map((form) => [isolateText(form)]));
    setItems(".buffer", buffer.map((form) => [isolateText(form)]));
    setItems(".transition", [[move], [`probability ${probability.toFixed(3)}`]]);
    setItems(".arcs", arcs.map(([head, word]) => [isolateText(head), " → ", isolateText(word)]));
    select(".step-number").textContent = `${number} of ${steps.length}`;
    select(".previous-step").ariaDisabled = String(number === 1);
    select(".next-step").ariaDisabled = String(number === steps.length);
  };
  select(".stack").dir = select(".buffer").dir = direction;
  slider.max = steps.length;
  slider.oninput = () => showStep(slider.valueAsNumber);
  select(".previous-step").onclick = () => showStep(slider.valueAsNumber - 1);
  select(".next-step").onclick = () => showStep(slider.valueAsNumber + 1);
  showStep(1);
}
