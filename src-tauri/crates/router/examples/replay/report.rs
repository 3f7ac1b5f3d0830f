//! Prints a file's figures, and holds them against the targets.

use std::fmt;

use crate::data::Turn;
use crate::policies::{Baselines, DEFAULT_SLIDER, Run, Score, shuffled_runs};

const SLIDERS: [f64; 11] = [0.0, 0.1, 0.2, 0.3, 0.4, DEFAULT_SLIDER, 0.6, 0.7, 0.8, 0.9, 1.0];
const LABELLED: [f64; 3] = [1.0, 0.15, 0.0];
/// Percent of the best model's quality.
const WANTED_QUALITY: f64 = 95.0;

pub struct Target {
    pub goal: String,
    pub figure: String,
    pub met: bool,
}

/// A mean over shuffles, and its standard deviation.
struct Spread {
    mean: f64,
    deviation: f64,
}

impl Spread {
    fn of<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Self {
        let count = runs.len() as f64;
        let mean = runs.iter().map(&figure).sum::<f64>() / count;
        let squares: f64 = runs.iter().map(|run| (figure(run) - mean).powi(2)).sum();
        Self { mean, deviation: (squares / (count - 1.0).max(1.0)).sqrt() }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:>13}", format!("{:.1} ± {:.1}", self.mean, self.deviation))
    }
}

/// In percent of the best model's, but `over_mix` in points of quality.
struct Figures {
    saved: Spread,
    kept: Spread,
    over_mix: Spread,
}

fn print_row(name: &str, scores: &[&Score], baselines: &Baselines) -> Figures {
    let best = &baselines.best;
    let figures = Figures {
        saved: Spread::of(scores, |score| 100.0 * (1.0 - score.cost / best.cost)),
        kept: Spread::of(scores, |score| 100.0 * score.quality / best.quality),
        over_mix: Spread::of(scores, |score| 100.0 * (score.quality - baselines.random_mix(score.cost).quality)),
    };
    let picks: Vec<String> =
        (0..best.picks.len()).map(|model| format!("{:.0}", Spread::of(scores, |s| s.picks[model]).mean)).collect();
    println!(
        "{name:<30}{:>10.4}{:>9.1}{}{}{}  {}",
        Spread::of(scores, |score| 1000.0 * score.cost).mean,
        Spread::of(scores, |score| 100.0 * score.quality).mean,
        figures.saved,
        figures.kept,
        figures.over_mix,
        picks.join(" / ")
    );
    figures
}

/// The savings target applies to a file whose name says that it is MMLU; the others follow from the data.
pub fn report(name: &str, turns: &[&Turn]) -> Vec<Target> {
    let models: Vec<&str> = turns[0].candidates.iter().map(|candidate| candidate.key.as_str()).collect();
    println!("\n{name}: {} prompts; picks are {}", turns.len(), models.join(" / "));
    for unpriced in turns[0].candidates.iter().filter(|candidate| candidate.list_cost.is_none()) {
        println!("{} has no list price; --price gives it one", unpriced.key);
    }
    println!("{:<30}{:>10}{:>9}{:>13}{:>13}{:>13}  picks", "", "$/1000", "quality", "saved %", "kept %", "over mix");
    let baselines = Baselines::of(turns);
    for (name, score) in
        [("always cheap", &baselines.cheap), ("always best", &baselines.best), ("oracle", &baselines.oracle)]
    {
        print_row(name, &[score], &baselines);
    }
    let mut targets = Vec::new();
    for labelled in LABELLED {
        println!("{:.0}% of turns labelled", labelled * 100.0);
        let mut sweep = Vec::new();
        for slider in SLIDERS {
            let runs = shuffled_runs(turns, slider, labelled);
            let scores: Vec<&Score> = runs.iter().map(|run| &run.score).collect();
            let default = if slider == DEFAULT_SLIDER { " (default)" } else { "" };
            let figures = print_row(&format!("  slider {slider:.1}{default}"), &scores, &baselines);
            if slider == DEFAULT_SLIDER {
                let mix = baselines.random_mix(Spread::of(&scores, |score| score.cost).mean);
                print_row("    random mix of equal cost", &[&mix], &baselines);
                if labelled == 1.0 {
                    targets = judge(name, &runs, &figures, baselines.dominant.map(|model| (model, models[model])));
                }
            }
            sweep.push(figures);
        }
        if let Some(saved) = saved_at_wanted_quality(&sweep) {
            println!("  with the slider set in hindsight: {saved:.1}% saved at {WANTED_QUALITY}% kept (interpolated)");
        }
    }
    targets
}

/// Where the sweep first rises through the wanted quality.
fn saved_at_wanted_quality(sweep: &[Figures]) -> Option<f64> {
    let [low, high] =
        sweep.array_windows().find(|[low, high]| low.kept.mean < WANTED_QUALITY && WANTED_QUALITY <= high.kept.mean)?;
    let share = (WANTED_QUALITY - low.kept.mean) / (high.kept.mean - low.kept.mean);
    Some(low.saved.mean + share * (high.saved.mean - low.saved.mean))
}

fn judge(name: &str, runs: &[Run], figures: &Figures, dominant: Option<(usize, &str)>) -> Vec<Target> {
    let Figures { saved, kept, over_mix } = figures;
    // Two standard errors of the mean over shuffles.
    let noise = 2.0 * over_mix.deviation / (runs.len() as f64).sqrt();
    let mut targets = vec![Target {
        goal: format!("{name}: no worse than a random mix of equal cost, beyond noise"),
        figure: format!("{:+.2} points, noise {noise:.2}", over_mix.mean),
        met: over_mix.mean >= -noise - f64::EPSILON.sqrt(),
    }];
    if name.to_lowercase().contains("mmlu") {
        targets.push(Target {
            goal: format!("{name}: at least 50% saved at {WANTED_QUALITY}% of the best model's quality"),
            figure: format!("{:.1}% saved at {:.2}%", saved.mean, kept.mean),
            met: saved.mean >= 50.0 && kept.mean >= WANTED_QUALITY,
        });
    }
    if let Some((model, key)) = dominant {
        let share = Spread::of(runs, |run| 100.0 * run.late_shares[model]).mean;
        targets.push(Target {
            goal: format!("{name}: settles on {key}, the cheap and better model (90% of later turns)"),
            figure: format!("{share:.1}%"),
            met: share >= 90.0,
        });
    }
    targets
}
