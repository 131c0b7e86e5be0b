//! One case's figures over all runs, and the Markdown of their medians.

use std::fmt;

use crate::meter::Samples;

/// A column's heading, and a value for it.
pub type Cell = (&'static str, f64);

pub struct Sheet {
    caption: String,
    /// The heading over the rows' names.
    corner: &'static str,
    columns: Vec<&'static str>,
    rows: Vec<(String, Vec<Samples>)>,
    targets: Vec<[String; 3]>,
}

impl Sheet {
    pub fn new(caption: String, corner: &'static str, columns: &[&'static str]) -> Sheet {
        Sheet { caption, corner, columns: columns.to_vec(), rows: Vec::new(), targets: Vec::new() }
    }

    /// Adds one run's values to a row, as far as the sheet has columns for them. They also go to standard error.
    pub fn record(&mut self, row: &str, cells: impl IntoIterator<Item = Cell>) {
        let index = self.rows.iter().position(|(name, _)| name == row).unwrap_or_else(|| {
            self.rows.push((row.into(), self.columns.iter().map(|_| Samples::default()).collect()));
            self.rows.len() - 1
        });
        let mut shown = Vec::new();
        for (heading, value) in cells {
            if let Some(column) = self.column(heading) {
                self.rows[index].1[column].add(value);
                shown.push(format!("{heading} {}", figure(value)));
            }
        }
        eprintln!("  {row}: {}", shown.join("; "));
    }

    fn samples(&self, row: &str, heading: &str) -> &Samples {
        let (_, cells) = self.rows.iter().find(|(name, _)| name == row).expect("the case recorded this row");
        &cells[self.column(heading).expect("the case has this column")]
    }

    pub fn median(&self, row: &str, heading: &str) -> f64 {
        self.samples(row, heading).median()
    }

    /// The ratio of two rows within each run.
    pub fn ratios(&self, heading: &str, over: &str, under: &str) -> Samples {
        let runs = self.samples(over, heading).values().iter().zip(self.samples(under, heading).values());
        runs.map(|(over, under)| over / under).collect()
    }

    /// The ratio of two rows' medians.
    pub fn ratio(&self, heading: &str, over: &str, under: &str) -> f64 {
        self.median(over, heading) / self.median(under, heading)
    }

    pub fn at_least(&mut self, what: &str, ratio: f64, bound: f64) {
        self.target(format!("{what}: at least {bound}×"), format!("{}×", figure(ratio)), ratio >= bound);
    }

    pub fn at_most(&mut self, what: &str, ratio: f64, bound: f64) {
        self.target(format!("{what}: at most {bound}×"), format!("{}×", figure(ratio)), ratio <= bound);
    }

    pub fn target(&mut self, wanted: String, measured: String, met: bool) {
        self.targets.push([wanted, measured, if met { "yes" } else { "**no**" }.into()]);
    }

    fn column(&self, heading: &str) -> Option<usize> {
        self.columns.iter().position(|&column| column == heading)
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n\n| {} | {} |", self.caption, self.corner, self.columns.join(" | "))?;
        writeln!(f, "| --- |{}", " ---: |".repeat(self.columns.len()))?;
        for (name, cells) in &self.rows {
            let show = |cell: &Samples| if cell.is_empty() { String::new() } else { figure(cell.median()) };
            writeln!(f, "| {name} | {} |", cells.iter().map(show).collect::<Vec<_>>().join(" | "))?;
        }
        if !self.targets.is_empty() {
            writeln!(f, "\n| target | measured | met |\n| --- | ---: | --- |")?;
        }
        self.targets.iter().try_for_each(|target| writeln!(f, "| {} |", target.join(" | ")))
    }
}

/// A measurement, to three digits or to a whole number.
pub fn figure(value: f64) -> String {
    match value.abs() {
        99.95.. => grouped(value.round() as i64),
        9.995.. => format!("{value:.1}"),
        0.9995.. => format!("{value:.2}"),
        _ => format!("{value:.3}"),
    }
}

/// A whole number, with commas.
pub fn grouped(number: impl Into<i64>) -> String {
    match number.into() {
        number @ -999..=999 => number.to_string(),
        number => format!("{},{:03}", grouped(number / 1000), number.abs() % 1000),
    }
}
