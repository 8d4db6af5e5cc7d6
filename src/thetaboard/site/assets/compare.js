// Two to four models side by side. The probabilities follow views/profiles.py.
"use strict";

/** The standard normal distribution function, by its Taylor series around zero. */
function normal(z) {
  if (Math.abs(z) > 7) return z > 0 ? 1 : 0;
  let total = 0;
  for (let term = z, odd = 3; Math.abs(term) > 1e-17; term *= (z * z) / odd, odd += 2) total += term;
  return 0.5 + (total * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
}

function lead(a, b) {
  const gap = a.score - b.score;
  const error = Math.hypot(a.high - a.low, b.high - b.low) / (2 * PUBLISHED.rules.z90);
  return { gap, probability: normal(gap / error), withinNoise: Math.abs(gap) <= PUBLISHED.rules.z90 * error };
}

const chance = (probability) =>
  probability > 0.99 ? ">99%" : probability < 0.01 ? "<1%" : `${whole(100 * probability)}%`;

function verdicts(models) {
  const on = (model) => model.boards[PUBLISHED.odds];
  const scored = models.filter((model) => on(model)?.span).sort((a, b) => on(b).score - on(a).score);
  const pairs = scored.flatMap((a, i) => scored.slice(i + 1).map((b) => [a, b]));
  if (!pairs.length) return [element("li", { class: "quiet" }, TEXTS.own[models.length < 2 ? "choose" : "no_odds"])];
  return pairs.map(([a, b]) => {
    const { gap, probability, withinNoise } = lead(on(a), on(b));
    const byDomain = PUBLISHED.boards[PUBLISHED.odds]
      .map((domain) => [domain, on(a).domains[domain], on(b).domains[domain]])
      .filter(([, ours, theirs]) => ours?.span && theirs?.span)
      .map(([domain, ours, theirs]) => `${domainName(domain)} ${chance(lead(ours, theirs).probability)}`);
    return element(
      "li",
      { class: "card headline" },
      element("b", {}, chance(probability)),
      element(
        "p",
        {},
        element("strong", {}, fill(TEXTS.own.ahead, { a: a.name, b: b.name })),
        element(
          "span",
          { class: `state ${withinNoise ? "waiting" : "counted"}` },
          TEXTS.own[withinNoise ? "noise" : "clear"],
        ),
        ` ${fill(TEXTS.own.gap, { method: TEXTS.methods[PUBLISHED.odds], gap: oneDecimal(gap) })}`,
        element("small", {}, byDomain.join(" · ")),
      ),
    );
  });
}

function table(models) {
  /** `pick` takes a value from a model, `show` prints it and `size` says which is best. Null if too few have one. */
  function row(title, pick, show, size, needed = 1) {
    const values = models.map((model) => pick(model) ?? null);
    const known = values.filter((value) => value !== null);
    if (known.length < needed) return null;
    const best = size && known.length > 1 ? Math.max(...known.map((value) => size(value) ?? -Infinity)) : null;
    const cell = (value) =>
      value === null
        ? element("td", { class: "quiet" }, "–")
        : element("td", size?.(value) === best ? { class: "best" } : {}, ...[show(value)].flat());
    return element("tr", {}, element("th", { scope: "row" }, title), ...values.map(cell));
  }
  function group(title, rows) {
    const head = element(
      "tr",
      { class: "group" },
      element("th", { scope: "rowgroup", colspan: models.length + 1 }, title),
    );
    return rows.some(Boolean) ? element("tbody", {}, head, ...rows.filter(Boolean)) : "";
  }

  const { words, own } = TEXTS;
  function board([method, domains]) {
    const on = (model) => model.boards[method];
    const figures = models.flatMap((model) => (on(model) ? [on(model), ...Object.values(on(model).domains)] : []));
    const intervals = figures.filter((figure) => figure.span);
    const show = (figure) =>
      figure.span
        ? [`${figure.text} `, element("span", { class: "quiet" }, figure.span), bar(figure, intervals)]
        : figure.text;
    const score = (figure) => figure.score;
    return group(TEXTS.methods[method], [
      row(words.overall, on, show, score),
      ...domains.map((domain) => row(domainName(domain), (model) => on(model)?.domains[domain], show, score)),
      row(words.rank, on, ({ rank, state }) => String(rank ?? TEXTS.standing[state] ?? TEXTS.standing.provisional)),
    ]);
  }
  const day = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeZone: "UTC" });
  // A row takes all its results from one method, since methods may choose different runs.
  const shared = PUBLISHED.benchmarks.map((benchmark) => {
    const result = (method) => (model) => model.boards[method]?.results[benchmark.id];
    const takers = (method) => models.filter((model) => result(method)(model) !== undefined).length;
    const [fullest] = Object.keys(PUBLISHED.boards).sort((a, b) => takers(b) - takers(a));
    return row(linkTo(benchmark), result(fullest), percent, Number, 2);
  });

  return element(
    "table",
    { class: "versus" },
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        element("td", {}),
        ...models.map((model) =>
          element("th", { scope: "col" }, linkTo(model), element("small", { translate: "no" }, model.developer ?? "")),
        ),
      ),
    ),
    ...Object.entries(PUBLISHED.boards).map(board),
    group(own.facts, [
      row(
        own.price,
        (model) => model.price,
        (price) => price.join(" / "),
      ),
      row(
        words.released,
        (model) => model.released,
        (released) => day.format(new Date(released)),
      ),
      row(
        words.open,
        (model) => model.open,
        (open) => (open ? own.yes : own.no),
      ),
    ]),
    group(own.shared, shared),
  );
}

{
  const form = document.getElementById("choice");
  const bySlug = new Map(PUBLISHED.models.map((model) => [model.slug, model]));
  const byName = [...PUBLISHED.models].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const selects = all("select", form);
  for (const select of selects)
    select.append(...byName.map(({ slug, name }) => element("option", { value: slug, translate: "no" }, name)));
  restore(form, new URLSearchParams(location.search));

  // A reader who comes with fewer than two models gets the leaders in the empty places.
  const byRank = (method) => (a, b) => (a.boards[method]?.rank ?? bySlug.size) - (b.boards[method]?.rank ?? bySlug.size);
  const leaders = [...bySlug.values()];
  for (const method of Object.keys(PUBLISHED.boards).reverse()) leaders.sort(byRank(method));
  const chosen = () => [...new Set(selects.map((select) => bySlug.get(select.value)).filter(Boolean))];
  for (const select of selects) {
    if (!select.value && chosen().length < 2)
      select.value = leaders.find((model) => !chosen().includes(model))?.slug ?? "";
  }

  function update() {
    const [models, sheet] = [chosen(), document.getElementById("comparison")];
    document.getElementById("verdicts").replaceChildren(...verdicts(models));
    sheet.replaceChildren(table(models));
    sheet.hidden = !models.length;
    remember(stateOf(form));
  }
  whenChanged(form, update);
  update();
}
