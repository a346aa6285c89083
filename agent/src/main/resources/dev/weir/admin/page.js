// Polls status.json and shows it. Only one page of rules is drawn, and only their history fetched.

import { createBreakerBand, createChart, createElement, formatDuration, formatNumber } from './charts.js';

const PAGE_SIZE = 20;
const POLL_INTERVAL_MS = 2000;
const FETCH_TIMEOUT_MS = 10000;
const UNHEALTHY_STATE_LABELS = {
  'breaker-open': 'with a breaker open',
  failing: 'failing',
  refusing: 'refusing calls',
  'would-refuse': 'would refuse calls',
};

const getElement = id => document.getElementById(id);
const formatName = name => name.replace('-', ' ');
const formatCount = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

let status = null;
let pageIndex = 0;
let visibleRules = [];
let timer = 0;
let polling = false;

/** Formats a timestamp as the log does, with the date only if it is not today. */
function formatTime(iso) {
  return (iso.slice(0, 10) === status.time.slice(0, 10) ? '' : `${iso.slice(0, 10)} `) + iso.slice(11, 19);
}

function createCharts(rule) {
  const common = { history: rule.history ?? {}, stepMs: status.historyStepMs };
  const createSeries = (key, label, filled) => ({ key, label, filled, now: rule.recent[key] });
  const calls = [
    createSeries('admitted', 'admitted', true),
    createSeries('refused', rule.mode === 'observe' ? 'would refuse' : 'refused', true),
    createSeries('failed', 'failed', true),
  ];
  const latency = [createSeries('meanMs', 'mean', true), createSeries('p99Ms', 'p99, at most', false)];
  const inFlightSeries = [{ key: 'inFlight', label: 'in flight', filled: true, now: rule.inFlight }];
  const wasLimited = common.history.limit?.some(value => value !== null);
  if (rule.limit !== null || wasLimited) inFlightSeries.push({ key: 'limit', label: 'limit', now: rule.limit });
  const band = rule.breakers && createBreakerBand(common.history);
  return createElement(
    'div',
    'charts',
    createChart({ ...common, title: 'Calls', format: rate => `${formatNumber(rate)}/s`, series: calls, band }),
    createChart({ ...common, title: 'Latency', format: formatDuration, series: latency }),
    createChart({ ...common, title: 'In flight', format: formatNumber, series: inFlightSeries }),
  );
}

function formatCounts(counts) {
  const formatLabel = name => name.replace(/[A-Z]/, letter => ` ${letter.toLowerCase()}`);
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${formatLabel(name)} ${count.toLocaleString('en')}`)
    .join(', ');
}

function createTotals(rule) {
  const breakers = formatCounts(rule.breakers ?? {});
  return createElement('p', 'totals faint', `In all: ${formatCounts(rule.totals)}.`, breakers && ` Breakers: ${breakers}.`);
}

function createTopRejectedKeys({ mostRefused: keys }) {
  const createKeyItem = ({ key, refusals }) =>
    createElement('span', '', createElement('code', '', key), createElement('b', '', formatNumber(refusals)));
  if (keys.length === 0) return '';
  return createElement('p', 'keys', createElement('span', 'faint', 'Most refused'), ...keys.map(createKeyItem));
}

function createRuleCard(rule) {
  const title = createElement(
    'div',
    'title',
    createElement('h2', '', rule.name),
    createElement('span', 'state', formatName(rule.state)),
    rule.mode === 'observe' ? createElement('span', 'state idle', 'observing') : '',
    createElement('code', '', createElement('span', 'faint', `${rule.target} `), rule.patterns.join(', ')),
    createElement('span', 'guards faint', rule.guards.join(' · ')),
  );
  const body = rule.matched ? [createCharts(rule), createTopRejectedKeys(rule), createTotals(rule)] : [];
  return createElement('article', `rule ${rule.state}`, title, ...body);
}

function showRules() {
  const searchTerms = getElement('filter').value.toLowerCase().split(/\s+/);
  const matching = status.rules.filter(rule => {
    const text = [rule.name, formatName(rule.state), rule.mode, rule.target, ...rule.patterns, ...rule.guards].join(' ');
    return searchTerms.every(word => text.toLowerCase().includes(word));
  });
  const pageCount = Math.max(1, Math.ceil(matching.length / PAGE_SIZE));
  pageIndex = Math.min(pageIndex, pageCount - 1);
  const firstIndex = pageIndex * PAGE_SIZE;
  visibleRules = matching.slice(firstIndex, firstIndex + PAGE_SIZE);
  getElement('rules').replaceChildren(...visibleRules.map(createRuleCard));
  const range = pageCount > 1 ? `${firstIndex + 1}–${firstIndex + visibleRules.length} of ` : '';
  getElement('range').textContent = range + formatCount(matching.length, 'rule');
  getElement('previous').hidden = getElement('next').hidden = pageCount === 1;
  getElement('previous').disabled = pageIndex === 0;
  getElement('next').disabled = pageIndex === pageCount - 1;
}

function showSummary() {
  const unhealthyCounts = Object.keys(UNHEALTHY_STATE_LABELS)
    .map(state => ({ state, count: status.rules.filter(rule => rule.state === state).length }))
    .filter(({ count }) => count > 0);
  const parts = unhealthyCounts.map(({ state, count }) => `${formatCount(count, 'rule')} ${UNHEALTHY_STATE_LABELS[state]}`);
  const rejected = status.rejections.length > 0;
  if (rejected) parts.unshift('Reload rejected');
  const healthySummary = status.rules.length === 0 ? 'No rules: nothing is protected' : 'Nothing refused or failing';
  getElement('verdict').textContent = parts.join(' · ') || healthySummary;
  const healthyClass = status.rules.length === 0 ? 'warn' : 'ok';
  getElement('verdict').className = rejected ? 'error' : (unhealthyCounts[0]?.state ?? healthyClass);
  getElement('origin').textContent = `${status.file} · counting since ${formatTime(status.countingSince)} UTC`;
  document.title = `${parts.length > 0 ? `${parts[0]} · ` : ''}Weir on ${location.host}`;
}

/** Keeps unchanged content in the DOM, so that its text can be selected and copied. */
function replaceIfChanged(id, children) {
  if (getElement(id).textContent !== children.map(child => child.textContent).join('')) {
    getElement(id).replaceChildren(...children);
  }
}

function showBanners() {
  const createBanner = (title, ...rest) => createElement('div', 'banner', createElement('strong', '', title), ...rest);
  const banners = status.rejections.map(event =>
    createBanner(`At ${formatTime(event.time)} UTC, ${event.text}`, createElement('pre', '', event.details)),
  );
  if (status.redis === 'down') {
    banners.push(createBanner('Redis is unreachable, so shared limits follow redis.on-failure.'));
  }
  if (status.internalErrors > 0) {
    banners.push(createBanner(`Weir has had ${formatCount(status.internalErrors, 'internal error')}; see its log.`));
  }
  replaceIfChanged('banners', banners);
}

function showEvents() {
  const createItem = event =>
    createElement(
      'li',
      event.level,
      createElement('small', '', formatTime(event.time)),
      createElement('b', '', formatName(event.kind).replace('-', ' ')),
      createElement('p', '', event.text),
      event.details ? createElement('code', '', event.details) : '',
      event.traceId ? createElement('code', '', `trace ${event.traceId}`) : '',
    );
  const items = status.events.map(createItem);
  replaceIfChanged('events', items.length > 0 ? items : [createElement('li', 'faint', 'None yet.')]);
}

function showConnectionError(reason) {
  const since = status ? ` The data below is from ${formatTime(status.time)} UTC.` : '';
  getElement('lost').textContent = reason ? `Weir is not responding (${reason}).${since}` : '';
  getElement('lost').hidden = !reason;
  document.body.classList.toggle('stale', Boolean(reason));
  if (reason) {
    getElement('verdict').textContent = document.title = 'Not responding';
    getElement('verdict').className = 'error';
  }
}

async function fetchStatus() {
  // A relative URL would inherit any credentials in the page's URL, which fetch rejects.
  const url = new URL('status.json', location.origin + location.pathname);
  visibleRules.forEach(rule => url.searchParams.append('history', rule.name));
  const response = await fetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.json();
}

const lacksHistory = () => visibleRules.some(rule => rule.matched && !rule.history);

function schedulePoll(millis) {
  clearTimeout(timer);
  timer = setTimeout(pollStatus, millis);
}

async function pollStatus() {
  if (polling) return;
  polling = true;
  let delayMs = POLL_INTERVAL_MS;
  try {
    status = await fetchStatus();
    showConnectionError('');
    showSummary();
    showBanners();
    showRules();
    showEvents();
    if (lacksHistory()) delayMs = 100;
  } catch (error) {
    showConnectionError(error.message);
  }
  polling = false;
  schedulePoll(delayMs);
}

function showPage(index) {
  pageIndex = index;
  if (status === null) return;
  showRules();
  if (lacksHistory()) schedulePoll(100);
}

getElement('filter').oninput = () => showPage(0);
getElement('previous').onclick = () => showPage(pageIndex - 1);
getElement('next').onclick = () => showPage(pageIndex + 1);
pollStatus();
