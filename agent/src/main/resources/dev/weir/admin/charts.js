// Small charts of a rule's history. All server data is inserted as text, never as markup.

const SVG_NAMESPACE = 'http://www.w3.org/2000/svg';
const HEIGHT = 100;
const MIN_POINT_COUNT = 30;

export function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function createSvgElement(tag, attributes, ...children) {
  const node = document.createElementNS(SVG_NAMESPACE, tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

const COMPACT_FORMAT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export function formatNumber(value) {
  return value === null ? '–' : COMPACT_FORMAT.format(value < 10 ? Math.round(value * 100) / 100 : value);
}

export function formatDuration(millis) {
  if (millis === null) return '–';
  if (millis < 1) return '<1 ms';
  return millis < 1000 ? `${formatNumber(millis)} ms` : `${formatNumber(millis / 1000)} s`;
}

/** Returns the smallest of 1, 2, 5, 10, 20… that is at least `value`. */
function getAxisMaximum(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return [1, 2, 5, 10].map(step => step * power).find(maximum => maximum >= value);
}

/** Splits `points` at nulls into lists of coordinates. The latest point is at the right edge. */
function splitIntoSegments(points, width, maximum) {
  const segments = [[]];
  points.forEach((value, i) => {
    if (value === null) segments.push([]);
    else segments.at(-1).push([width - points.length + 1 + i, (HEIGHT * (1 - value / maximum)).toFixed(1)]);
  });
  return segments.filter(segment => segment.length > 0);
}

function createPaths(series, points, width, maximum) {
  const segments = splitIntoSegments(points, width, maximum);
  const line = segments.map(segment => `M${segment.join('L')}h0`).join('');
  const area = segments.map(segment => `M${segment[0][0]},${HEIGHT}L${segment.join('L')}V${HEIGHT}z`).join('');
  return [
    createSvgElement('path', { class: `${series.key} area`, d: series.filled ? area : '' }),
    createSvgElement('path', { class: series.key, d: line }),
  ];
}

function createSvg(className, label, width, ...children) {
  const viewBox = `0 0 ${width} ${HEIGHT}`;
  const attributes = { class: className, role: 'img', 'aria-label': label, viewBox, preserveAspectRatio: 'none' };
  return createSvgElement('svg', attributes, ...children);
}

const getWidth = history => Math.max(MIN_POINT_COUNT, history.admitted?.length ?? 0) - 1;

/** Creates a strip that shows the worst state of the rule's breakers over time. */
export function createBreakerBand(history) {
  const width = getWidth(history);
  const pathsByState = { closed: '', halfOpen: '', open: '' };
  (history.open ?? []).forEach((open, i, all) => {
    if (open === null) return;
    const state = open > 0 ? 'open' : history.halfOpen[i] > 0 ? 'halfOpen' : 'closed';
    pathsByState[state] += `M${width - all.length + i},0h1v${HEIGHT}h-1z`;
  });
  const paths = Object.entries(pathsByState).map(([state, d]) => createSvgElement('path', { class: state, d }));
  return createSvg('band', 'Breaker states', width, ...paths);
}

/** Each series is {key, label, now, filled}. The caption shows `now`, or the values under the pointer. */
export function createChart({ title, format, series, history, stepMs, band }) {
  const width = getWidth(history);
  const getPoints = entry => history[entry.key] ?? [];
  const maximum = getAxisMaximum(Math.max(0, ...series.flatMap(getPoints)));
  const visibleSeries = series.filter((entry, i) => i === 0 || getPoints(entry).some(value => value > 0));
  const paths = visibleSeries.flatMap(entry => createPaths(entry, getPoints(entry), width, maximum));
  const plot = createSvg('plot', title, width, ...paths);
  const caption = createElement('figcaption', '');
  const timeLabel = createElement('span', '', 'now');
  const formatAge = steps => {
    const seconds = (steps * stepMs) / 1000;
    return seconds % 60 === 0 && seconds > 0 ? `${seconds / 60} min ago` : `${seconds} s ago`;
  };

  function updateCaption(stepsAgo) {
    const getValue = entry => (stepsAgo === null ? entry.now : (getPoints(entry).at(-1 - stepsAgo) ?? null));
    const createLegendItem = entry => {
      const value = getValue(entry);
      return createElement('span', value ? entry.key : 'idle', createElement('b', '', format(value)), ` ${entry.label}`);
    };
    caption.replaceChildren(...series.map(createLegendItem));
    timeLabel.textContent = stepsAgo === null ? 'now' : `pointing at ${formatAge(stepsAgo)}`;
  }

  plot.onpointermove = ({ clientX }) => {
    const box = plot.getBoundingClientRect();
    updateCaption(Math.max(0, Math.round(((box.right - clientX) / box.width) * width)));
  };
  plot.onpointerleave = () => updateCaption(null);
  updateCaption(null);

  const startLabel = createElement('span', '', formatAge(width + 1));
  const titleLabel = createElement('span', '', `${title}, up to ${format(maximum)}`);
  const axis = createElement('div', 'axis', startLabel, titleLabel, timeLabel);
  return createElement('figure', '', caption, plot, band ?? '', axis);
}
