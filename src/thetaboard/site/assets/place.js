// SI-IQ for a reader's own results, from the published parameters. It follows methods/si_iq/ability.py.
"use strict";

/** The logit of a fraction on a benchmark, and its sampling variance. */
function transform({ chance, ceiling, items }, fraction) {
  const span = ceiling - chance;
  const share = (Math.min(1, Math.max(0, (fraction - chance) / span)) * items + 0.5) / (items + 1);
  const score = chance + span * share;
  const variance = (score * (1 - score) * items) / ((items + 1) * span * share * (1 - share)) ** 2;
  return { logit: Math.log(share / (1 - share)), variance };
}

/** `results` are [line, fraction] pairs. */
function estimate(results) {
  const { rules, scale } = PUBLISHED;
  const terms = results.map(([line, fraction]) => {
    const { logit, variance } = transform(line, fraction);
    const noise = line.sigma2 + variance;
    const loading =
      (line.alpha * line.omega) / results.filter(([other]) => other.family === line.family).length / noise;
    return {
      line,
      evidence: loading * (logit - line.beta),
      precision: loading * line.alpha,
      variance: loading ** 2 * noise,
    };
  });
  function interval(own, pull, towards) {
    const total = pull + sum(own.map((term) => term.precision));
    const raw = (pull * towards + sum(own.map((term) => term.evidence))) / total;
    const score = rules.centre + (rules.spread * (raw - scale.shift)) / scale.scale;
    const error = (scale.kappa * Math.sqrt(sum(own.map((term) => term.variance)))) / total / scale.scale;
    return {
      raw,
      score,
      low: score - rules.spread * rules.z90 * error,
      high: score + rules.spread * rules.z90 * error,
    };
  }
  const overall = interval(terms, rules.pull, 0);
  const domains = PUBLISHED.domains
    .map((domain) => [domain, terms.filter((term) => term.line.domain === domain)])
    .filter(([, own]) => new Set(own.map((term) => term.line.family)).size >= rules.families_per_domain_score)
    .map(([domain, own]) => [domain, interval(own, rules.domain_pull, overall.raw)]);
  return { ...overall, domains };
}

/** The benchmark that would narrow the interval most if the model scored on it as expected, if any would. */
function nextBenchmark(results, now) {
  const ability = (now.score - PUBLISHED.rules.centre) / PUBLISHED.rules.spread;
  const trials = PUBLISHED.lines
    .filter((line) => !line.rated && !results.some(([taken]) => taken === line))
    .map((line) => {
      const share = ((line.items + 1) / (1 + Math.exp(-line.alpha * ability - line.beta)) - 0.5) / line.items;
      const { low, high } = estimate([...results, [line, line.chance + (line.ceiling - line.chance) * share]]);
      return { line, width: high - low };
    });
  return trials.filter(({ width }) => width < now.high - now.low).sort((a, b) => a.width - b.width)[0];
}

/** A field as a fraction, or null if it is empty or wrong. Says beside it what is wrong or doubtful. */
function read(field, line) {
  const text = field.value.normalize("NFKC").trim();
  const digits = line.rated ? text.replace(/[,\s](?=\d{3}\b)/, "") : text.replace(/\s*%$/, "");
  const value = /^(\d+[.,]?\d*|[.,]\d+)$/.test(digits) ? Number(digits.replace(",", ".")) : NaN;
  const valid = line.rated ? value > 100 : value <= 100;
  const doubtful = !line.rated && value > 0 && value <= 1 && !text.endsWith("%");
  const remark = text && !valid ? (line.rated ? "bad_rating" : "bad_percent") : doubtful ? "small" : null;
  field.setAttribute("aria-invalid", Boolean(text) && !valid);
  field.nextElementSibling.textContent = remark ? fill(TEXTS.own[remark], { value }) : "";
  if (!valid) return null;
  return line.rated ? 1 / (1 + 10 ** ((line.anchor - value) / 400)) : value / 100;
}

function entered(form) {
  const results = all("input", form).map((field) => {
    const line = PUBLISHED.lines.find(({ id }) => id === field.name);
    return [line, read(field, line)];
  });
  return results.filter(([, fraction]) => fraction !== null);
}

function details(results, own) {
  const ranked = PUBLISHED.models.filter((model) => model.boards["si-iq"]?.rank).sort((a, b) => a.boards["si-iq"].rank - b.boards["si-iq"].rank);
  const above = ranked.filter((model) => model.boards["si-iq"].score > own.score).length;
  const named = (models) => models.map((model) => [linkTo(model), model.boards["si-iq"]]);
  const neighbours = [
    ...named(ranked.slice(Math.max(0, above - 2), above)),
    [element("b", {}, TEXTS.own.yours), own],
    ...named(ranked.slice(above, above + 2)),
  ];
  const domains = own.domains.map(([domain, interval]) => [domainName(domain), interval]);
  const intervals = [...neighbours, ...domains].map(([, interval]) => interval);
  const bars = (title, rows) => [
    element("h2", { class: "eyebrow" }, title),
    element(
      "dl",
      { class: "bars" },
      ...rows.flatMap(([name, interval]) => [
        element("dt", {}, name),
        element(
          "dd",
          interval.raw === undefined ? {} : { class: "yours" },
          element("b", {}, whole(interval.score)),
          bar(interval, intervals),
        ),
      ]),
    ),
  ];
  const next = nextBenchmark(results, own);
  const margins = next && { now: oneDecimal(own.high - own.score), then: oneDecimal(next.width / 2) };
  return [
    ...bars(TEXTS.own.neighbours, neighbours),
    ...(domains.length ? bars(TEXTS.words.domains, domains) : []),
    ...(next
      ? [
          element("h2", { class: "eyebrow" }, TEXTS.own.next),
          element("p", {}, fill(TEXTS.own.narrows, { name: next.line.name, ...margins })),
        ]
      : []),
  ];
}

{
  const form = document.getElementById("results");
  function update() {
    const results = entered(form);
    const own = results.length ? estimate(results) : null;
    const summary = own
      ? [
          element("strong", {}, `${TEXTS.words.interval} ${range(own)}`),
          fill(TEXTS.own.count, { count: results.length }),
        ]
      : [TEXTS.own.empty];
    document
      .getElementById("headline")
      .replaceChildren(element("b", {}, own ? whole(own.score) : "–"), element("p", {}, ...summary));
    document.getElementById("estimate").replaceChildren(...(own ? details(results, own) : []));
    // The fragment, unlike the query, is never sent to the server.
    remember(location.search, stateOf(form));
  }
  restore(form, new URLSearchParams(location.hash.slice(1)));
  whenChanged(form, update);
  update();
}
