//! One measurement and its target, as a row of a Markdown table.

pub const HEADING: &str = "\
| Benchmark     | Figure                                                     |  Measured |   At most |      |
|---------------|------------------------------------------------------------|----------:|----------:|------|";

/// The median.
pub fn middle(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub struct Figure {
    label: String,
    value: f64,
    limit: Option<f64>,
}

impl Figure {
    /// Without [`Self::at_most`], it is only there for comparison.
    pub fn new(label: impl Into<String>, value: f64) -> Self {
        Self { label: label.into(), value, limit: None }
    }

    pub fn count(label: impl Into<String>, count: usize) -> Self {
        Self::new(label, count as f64)
    }

    pub fn at_most(self, limit: impl Into<f64>) -> Self {
        Self { limit: Some(limit.into()), ..self }
    }

    pub fn is_met(&self) -> bool {
        self.limit.is_none_or(|limit| self.value <= limit)
    }

    pub fn row(&self, benchmark: &str) -> String {
        let number = |value: f64| match value {
            _ if value.fract() == 0.0 || value >= 100.0 => format!("{value:.0}"),
            ..0.1 => format!("{value:.3}"),
            ..10.0 => format!("{value:.2}"),
            _ => format!("{value:.1}"),
        };
        let verdict = self.limit.map_or("", |_| if self.is_met() { "met" } else { "MISS" });
        let (value, limit) = (number(self.value), self.limit.map(number).unwrap_or_default());
        format!("| {benchmark:<13} | {:<58} | {value:>9} | {limit:>9} | {verdict:<4} |", self.label)
    }
}
