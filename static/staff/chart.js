// Draws staff/chart.html with the Chart.js that Unfold loads. Unfold's own chart component draws
// only when a page loads. A custom element is also drawn when htmx inserts it.

const COLOURS = 8; // as in chart.css
const ALL_LABELS_UP_TO = 12;
const DOTS_UP_TO = 31;

const shorten = (label) => (label.length > 20 ? `${label.slice(0, 19)}…` : label);

class StaffChart extends HTMLElement {
  connectedCallback() {
    this.draw();
    // A canvas does not follow CSS, so it is drawn again when Unfold switches to or from dark mode.
    this.theme = new MutationObserver(() => this.draw());
    this.theme.observe(document.documentElement, { attributeFilter: ["class"] });
  }

  disconnectedCallback() {
    this.theme.disconnect();
    this.chart.destroy();
  }

  draw() {
    const { kind, labels, series } = JSON.parse(this.dataset.chart);
    const style = getComputedStyle(this);
    const { color } = style;
    const stacked = kind === "stacked";
    const table = this.parentElement.querySelector("table");
    const label = (point) =>
      `${point.dataset.label}: ${table.rows[point.dataIndex + 1].cells[point.datasetIndex + 1].textContent}`;

    const datasets = series.map(([name, data], index) => {
      const colour = style.getPropertyValue(`--series-${index % COLOURS}`);
      // A value between two gaps has no line, so it needs a dot however many values there are.
      const isAlone = (at) => data[at - 1] == null && data[at + 1] == null;
      const pointRadius = data.map((_, at) => (data.length <= DOTS_UP_TO || isAlone(at) ? 3 : 0));
      return { label: name, data, pointRadius, backgroundColor: colour, borderColor: colour };
    });
    const isCount = series.every(([, data]) => data.every((value) => value % 1 === 0));
    const xTicks =
      labels.length > ALL_LABELS_UP_TO ? { maxTicksLimit: 6, maxRotation: 0 } : { autoSkip: false };

    Chart.defaults.font.family = style.fontFamily;
    this.chart?.destroy();
    this.chart = new Chart(this.querySelector("canvas"), {
      type: kind === "line" ? "line" : "bar",
      data: { labels, datasets },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        datasets: { bar: { maxBarThickness: 64 }, line: { borderWidth: 2 } },
        plugins: {
          legend: { align: "start", labels: { color, boxWidth: 9, boxHeight: 9 } },
          tooltip: { callbacks: { label } },
        },
        scales: {
          x: { stacked, grid: { display: false }, ticks: { color, callback: (at) => shorten(labels[at]), ...xTicks } },
          y: {
            stacked,
            beginAtZero: true,
            grid: { color: style.getPropertyValue("--line") },
            ticks: { color, maxTicksLimit: 6, precision: isCount ? 0 : undefined },
          },
        },
      },
    });
  }
}

customElements.define("staff-chart", StaffChart);
