// The page keeps the parsed sentences as CoNLL-U, and has the server draw one page of them.

import { fetchJson, reportErrors, saveFile } from "./common.js";
import { createSentenceCard } from "./sentence.js";

const PAGE_SIZE = 20;
const SEARCH_BATCH_CHARACTERS = 500_000;
const SUFFIX_FORMATS = new Map([
  ...["conllu", "conll", "conllx"].map((suffix) => [suffix, "conllu"]),
  ...["md", "markdown"].map((suffix) => [suffix, "markdown"]),
  ...["html", "htm"].map((suffix) => [suffix, "html"]),
]);

const getElement = (id) => document.getElementById(id);
const isEnhanced = () => getElement("enhanced").checked;
const formatCount = (count, singular, plural = `${singular}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;

let settings;
let parseRequest; // Of the sentences on display.
let sentences = [];
let listedSentences = []; // [index, highlighted word ids] for all sentences, or those that match.
let pageNumber = 1;
const abortControllers = new Map();

/** Run `task`, and abort its previous run, whose late response would replace a newer one. */
function runLatest(task, errorId) {
  abortControllers.get(task)?.abort();
  const controller = new AbortController();
  abortControllers.set(task, controller);
  return reportErrors(getElement(errorId), () => task(controller.signal));
}

const startParse = () => runLatest(parseText, "text-error");
const startSearch = () => runLatest(searchSentences, "query-error");
const startDrawing = () => runLatest(drawPage, "results-error");

async function parseText(signal) {
  settings ??= await loadSettings();
  const modelName = getElement("model").value;
  const model = settings.models.find(({ name }) => name === modelName) ?? settings.models[0];
  const request = {
    text: getElement("text").value.toWellFormed(),
    model: modelName || null,
    input_format: getElement("input-format").value || null,
    retag: model.components.includes("tagger"),
    confidence: true,
  };
  for (const task of [searchSentences, drawPage]) abortControllers.get(task)?.abort();
  getElement("status").textContent = "Parsing…";
  getElement("results").ariaBusy = "true";
  getElement("download-error").textContent = "";
  try {
    const { result } = await fetchJson("parse", { ...request, format: "conllu" }, signal);
    sentences = result.split("\n\n").filter(Boolean);
    parseRequest = request;
  } catch (error) {
    if (!signal.aborted) sentences = [];
    throw error;
  } finally {
    if (!signal.aborted) startSearch();
  }
}

async function searchSentences(signal) {
  const query = getElement("query").value.trim();
  getElement("downloads").hidden = !sentences.length;
  let status = formatCount(sentences.length, "sentence");
  let listed = sentences.map((_, index) => [index, []]);
  try {
    if (query) {
      getElement("status").textContent = "Searching…";
      const matches = await fetchMatches(query, signal);
      listed = [...Map.groupBy(matches, ([index]) => index)].map(([index, group]) => [
        index,
        [...new Set(group.flatMap(([, wordIds]) => wordIds))],
      ]);
      const matchCount = formatCount(matches.length, "match", "matches");
      status = `${matchCount} in ${listed.length.toLocaleString("en")} of ${status}`;
    }
  } finally {
    if (!signal.aborted) {
      getElement("status").textContent = status;
      listedSentences = listed;
      pageNumber = 1;
      startDrawing();
    }
  }
}

/** Return [sentence index, word ids] for each match. Batches keep each request below the limit. */
async function fetchMatches(query, signal) {
  const matches = [];
  for (let start = 0, end = 0; start < sentences.length; start = end) {
    for (let size = 0; end < sentences.length && size < SEARCH_BATCH_CHARACTERS; end++) {
      size += sentences[end].length;
    }
    const conllu = sentences.slice(start, end).join("\n\n");
    const batch = await fetchJson("page/search", { conllu, query }, signal);
    for (const [index, wordIds] of batch) matches.push([start + index, wordIds]);
  }
  return matches;
}

async function drawPage(signal) {
  const pageCount = Math.max(1, Math.ceil(listedSentences.length / PAGE_SIZE));
  pageNumber = Math.min(Math.max(1, Math.trunc(pageNumber) || 1), pageCount);
  getElement("pager").hidden = pageCount === 1;
  Object.assign(getElement("page-number"), { value: pageNumber, max: pageCount });
  getElement("page-count").textContent = `of ${pageCount}`;
  getElement("previous-page").ariaDisabled = String(pageNumber === 1);
  getElement("next-page").ariaDisabled = String(pageNumber === pageCount);
  getElement("enhanced-legend").hidden = !isEnhanced();

  const listed = listedSentences.slice((pageNumber - 1) * PAGE_SIZE, pageNumber * PAGE_SIZE);
  const items = listed.map(([index, ids]) => ({ conllu: sentences[index], highlighted_ids: ids }));
  let cards = [];
  getElement("results").ariaBusy = "true";
  try {
    const request = { sentences: items, enhanced: isEnhanced() };
    const drawings = items.length ? await fetchJson("page/draw", request, signal) : [];
    cards = drawings.map((drawing, index) =>
      createSentenceCard(drawing, {
        number: listed[index][0] + 1,
        conllu: items[index].conllu,
        model: parseRequest.model,
        uncertainBelow: settings.uncertain_below,
      }),
    );
  } finally {
    if (!signal.aborted) {
      getElement("results").replaceChildren(...cards);
      getElement("results").ariaBusy = "false";
    }
  }
}

async function showPage(number) {
  pageNumber = number;
  await startDrawing();
  getElement("results").focus();
  getElement("status").scrollIntoView();
}

async function loadSettings() {
  const result = await fetchJson("page/settings");
  const options = result.models.map(({ label, name }) => new Option(label, name));
  // Only a request that names no model has its language checked.
  if (result.checks_language) options.unshift(new Option("Default (English)", ""));
  getElement("model").replaceChildren(...options);
  getElement("uncertain-legend").textContent = `confidence below ${result.uncertain_below}`;
  return result;
}

async function openFile(file) {
  settings ??= await loadSettings();
  if (file.size > settings.max_body_bytes) {
    const limit = `${settings.max_body_bytes / 2 ** 20} MB`;
    throw new Error(`${file.name} has more than ${limit}. Use cubeparse parse for large files.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    getElement("text").value = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8, and open it again.`);
  }
  const suffix = file.name.split(".").at(-1).toLowerCase();
  getElement("input-format").value = SUFFIX_FORMATS.get(suffix) ?? "";
  startParse();
}

async function downloadResult(format) {
  // A diagram would have the confidences in its labels.
  const confidence = format === "conllu" || format === "csv";
  const request = { ...parseRequest, format, confidence, enhanced: isEnhanced() };
  saveFile(`parsed.${format}`, (await fetchJson("parse", request)).result);
}

for (const [id, start] of [["input-form", startParse], ["search-form", startSearch]]) {
  getElement(id).onsubmit = (event) => {
    event.preventDefault();
    start();
  };
}
getElement("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) startParse();
};
getElement("model").onchange = getElement("input-format").onchange = startParse;
getElement("enhanced").onchange = startDrawing;
getElement("query").oninput = ({ target }) => target.value || startSearch();
getElement("open-file").onclick = () => getElement("file").click();
getElement("file").onchange = async ({ target }) => {
  const [file] = target.files;
  if (file) await reportErrors(getElement("file-error"), () => openFile(file));
  target.value = ""; // Choosing the same file again is then a change.
};
for (const button of getElement("downloads").querySelectorAll("button")) {
  button.onclick = () =>
    reportErrors(getElement("download-error"), () => downloadResult(button.dataset.format));
}
getElement("previous-page").onclick = () => showPage(pageNumber - 1);
getElement("next-page").onclick = () => showPage(pageNumber + 1);
getElement("page-number").onchange = ({ target }) => {
  pageNumber = target.valueAsNumber;
  startDrawing();
};
startParse();
