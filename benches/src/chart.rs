//! Line and bar charts, as SVG.

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 380.0;
const TOP: f64 = 48.0;
const BOTTOM: f64 = HEIGHT - 52.0;
const LEFT: f64 = 60.0;
/// The legend lies beyond this.
const RIGHT: f64 = WIDTH - 170.0;
/// Okabe and Ito's, which stay apart for colour-blind readers.
const COLOURS: [&str; 7] = [
    "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555",
];

/// A named line. Its place in the list gives its colour, even if it has no points.
pub type Line = (String, Vec<(f64, f64)>);

/// How lengths are laid along the x axis.
#[derive(Clone, Copy)]
pub enum Scale {
    Linear,
    Logarithmic,
}

/// Draws a figure in `unit` against the length in bytes.
pub fn lines(title: &str, unit: &str, scale: Scale, lines: &[Line]) -> String {
    let points = || lines.iter().flat_map(|(_, points)| points);
    let longest = points().map(|point| point.0).fold(0.0, f64::max);
    let shortest = points().map(|point| point.0).fold(longest, f64::min);
    let mut chart = Chart::new(title, unit, points().map(|point| point.1));
    let x = |len: f64| {
        LEFT + (RIGHT - LEFT)
            * match scale {
                Scale::Linear => len / longest,
                Scale::Logarithmic => (len / shortest).ln() / (longest / shortest).ln(),
            }
    };
    let ticks: Vec<_> = match scale {
        Scale::Linear => (0..=8).map(|i| longest * f64::from(i) / 8.0).collect(),
        Scale::Logarithmic => (0..16).map(|i| shortest * 4f64.powi(i)).collect(),
    };
    for len in ticks.into_iter().filter(|&len| len <= longest) {
        chart.rule((x(len), TOP), (x(len), BOTTOM));
        chart.text(x(len), BOTTOM + 18.0, "middle", &len.to_string());
    }
    chart.text((LEFT + RIGHT) / 2.0, HEIGHT - 12.0, "middle", "bytes");
    for ((name, points), colour) in lines.iter().zip(COLOURS) {
        if points.is_empty() {
            continue;
        }
        let place = |&(len, value): &(f64, f64)| format!("{:.1},{:.1}", x(len), chart.y(value));
        let path = points.iter().map(place).collect::<Vec<_>>().join(" ");
        let width = if points.len() > 100 { 1 } else { 2 };
        chart.add(format!(
            r#"<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>"#
        ));
        chart.legend(name, colour);
    }
    chart.finish()
}

/// Draws a group of bars, one for each of `series`, over each label.
pub fn bars<const N: usize>(
    title: &str,
    unit: &str,
    series: [&str; N],
    groups: &[(&str, [f64; N])],
) -> String {
    let mut chart = Chart::new(title, unit, groups.iter().flat_map(|group| group.1));
    let pitch = (RIGHT - LEFT) / groups.len() as f64;
    let width = pitch / (N + 1) as f64;
    for (number, (label, values)) in groups.iter().enumerate() {
        let start = LEFT + pitch * number as f64;
        chart.text(start + pitch / 2.0, BOTTOM + 18.0, "middle", label);
        for (place, (&value, colour)) in values.iter().zip(COLOURS).enumerate() {
            let (x, y) = (start + width * (place as f64 + 0.5), chart.y(value));
            chart.rectangle((x, y), (width - 2.0, BOTTOM - y), colour);
            chart.text(x + width / 2.0, y - 5.0, "middle", &format!("{value:.0}"));
        }
    }
    for (name, colour) in series.into_iter().zip(COLOURS) {
        chart.legend(name, colour);
    }
    chart.finish()
}

/// A chart being drawn, with its title and y axis in place.
struct Chart {
    svg: String,
    highest: f64,
    legend_lines: f64,
}

impl Chart {
    fn new(title: &str, unit: &str, values: impl Iterator<Item = f64>) -> Self {
        let highest = values.fold(f64::MIN_POSITIVE, f64::max) * 1.04;
        let decade = 10f64.powf((highest / 6.0).log10().floor());
        let mut steps = [1.0, 2.0, 5.0].map(|digit| digit * decade).into_iter();
        let step = steps
            .find(|step| highest / step <= 7.0)
            .unwrap_or(10.0 * decade);
        let ticks = (highest / step).ceil();
        let mut chart = Self {
            svg: String::new(),
            highest: ticks * step,
            legend_lines: 0.0,
        };
        chart.add(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">"#
        ));
        chart.rectangle((0.0, 0.0), (WIDTH, HEIGHT), "white");
        chart.add(format!(
            r#"<text x="{LEFT}" y="26" font-size="15" font-weight="bold">{title} <tspan font-weight="normal">({unit})</tspan></text>"#
        ));
        for value in (0..=ticks as u32).map(|tick| f64::from(tick) * step) {
            let y = chart.y(value);
            chart.rule((LEFT, y), (RIGHT, y));
            chart.text(LEFT - 8.0, y + 4.0, "end", &(value as f32).to_string());
        }
        chart
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * value / self.highest
    }

    fn add(&mut self, element: String) {
        self.svg += &element;
        self.svg.push('\n');
    }

    fn rule(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) {
        self.add(format!(
            r##"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="#ddd"/>"##
        ));
    }

    fn rectangle(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), colour: &str) {
        self.add(format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{colour}"/>"#
        ));
    }

    fn text(&mut self, x: f64, y: f64, anchor: &str, text: &str) {
        self.add(format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#
        ));
    }

    fn legend(&mut self, name: &str, colour: &str) {
        let y = TOP + 22.0 * self.legend_lines;
        self.rectangle((RIGHT + 18.0, y), (12.0, 12.0), colour);
        self.text(RIGHT + 36.0, y + 11.0, "start", name);
        self.legend_lines += 1.0;
    }

    fn finish(self) -> String {
        self.svg + "</svg>\n"
    }
}
