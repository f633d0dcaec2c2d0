//! Line and bar charts, as SVG.

use anyhow::Result;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const FONT: (&str, u32) = ("sans-serif", 16);
/// Okabe and Ito's, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 7] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(85, 85, 85),
];

/// A named line. Its place in the list gives its colour, even if it has no points.
pub type Line = (String, Vec<(f64, f64)>);

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// How lengths are laid along the x axis.
#[derive(Clone, Copy)]
pub enum Scale {
    Linear,
    Logarithmic,
}

/// Draws a figure in `unit` against the length in bytes.
pub fn lines(title: &str, unit: &str, scale: Scale, lines: &[Line]) -> Result<String> {
    let [to_x, to_len]: [fn(f64) -> f64; 2] = match scale {
        Scale::Linear => [|len| len, |x| x],
        Scale::Logarithmic => [f64::log2, f64::exp2],
    };
    let points = || lines.iter().flat_map(|(_, points)| points);
    let right = points().map(|point| to_x(point.0)).fold(0.0, f64::max);
    let left = points().map(|point| to_x(point.0)).fold(right, f64::min);
    let top = points().map(|point| point.1).fold(0.0, f64::max);
    let label = |&x: &f64| format!("{:.0}", to_len(x));
    draw(
        [title, "bytes", unit],
        [left, right, top],
        &label,
        |chart| {
            let mut legend = Vec::new();
            for ((name, points), colour) in lines.iter().zip(COLOURS) {
                let stroke = colour.stroke_width(if points.len() > 100 { 1 } else { 2 });
                let placed = points.iter().map(|&(len, value)| (to_x(len), value));
                chart.draw_series(LineSeries::new(placed, stroke))?;
                legend.extend((!points.is_empty()).then_some((name.as_str(), colour)));
            }
            Ok(legend)
        },
    )
}

/// Draws a group of bars, one for each of `series`, over each label.
pub fn bars<const N: usize>(
    title: &str,
    unit: &str,
    series: [&str; N],
    groups: &[(&str, [f64; N])],
) -> Result<String> {
    let top = groups.iter().flat_map(|group| group.1).fold(0.0, f64::max);
    let bounds = [-0.5, groups.len() as f64 - 0.5, top];
    // Each group is centred on its index.
    let label = |x: &f64| match x.fract() {
        0.0 => groups[*x as usize].0.into(),
        _ => String::new(),
    };
    let width = 1.0 / (N + 1) as f64;
    let above = TextStyle::from(FONT).pos(Pos::new(HPos::Center, VPos::Bottom));
    draw([title, "", unit], bounds, &label, |chart| {
        for (place, colour) in (0..N).zip(COLOURS) {
            let offset = width * (place + 1) as f64 - 0.5;
            let tops = (0..).map(|index| f64::from(index) + offset);
            let tops = tops.zip(groups.iter().map(|group| group.1[place]));
            let corners = |(x, y)| [(x - 0.47 * width, 0.0), (x + 0.47 * width, y)];
            let bar = |top| Rectangle::new(corners(top), colour.filled());
            chart.draw_series(tops.clone().map(bar))?;
            chart.draw_series(tops.map(|top| Text::new(format!("{:.0}", top.1), top, &above)))?;
        }
        Ok(series.into_iter().zip(COLOURS).collect())
    })
}

/// Draws the title and axes around what `plot` draws, and the legend that it returns.
fn draw<'a>(
    [title, x_unit, y_unit]: [&str; 3],
    [left, right, top]: [f64; 3],
    x_label: &dyn Fn(&f64) -> String,
    plot: impl FnOnce(&mut Chart<'_, '_>) -> Result<Vec<(&'a str, RGBColor)>>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (760, 380)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(title, (FONT.0, 19, FontStyle::Bold))
            .margin(12)
            .margin_right(180)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d(left..right, 0.0..1.1 * top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.13))
            .label_style(FONT)
            .x_desc(x_unit)
            .y_desc(y_unit)
            .x_label_formatter(x_label)
            .y_label_formatter(&|&y| (y as f32).to_string())
            .draw()?;
        // plotters can put its own legend only over the plot.
        for (y, (name, colour)) in (40..).step_by(22).zip(plot(&mut chart)?) {
            area.draw(&Rectangle::new([(594, y), (606, y + 12)], colour.filled()))?;
            area.draw(&Text::new(name, (612, y), FONT))?;
        }
    }
    Ok(svg)
}
