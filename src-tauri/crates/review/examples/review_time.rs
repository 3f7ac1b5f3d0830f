//! Times the first review in a process, which is the only one that a one-shot turn makes, and then ever longer replies.
//! These show their best of several runs, since a busy machine interrupts a long run and seldom a short one.

use std::hint::black_box;
use std::time::Instant;

use reins_review::{Record, review_answer};

const PARAGRAPH: &str = "The train leaves at 9:40 and takes about two hours, so you would arrive well before lunch. \
    Tickets cost less when they are booked a week ahead, according to https://example.com/fares. I saved the times to \
    trip.md and emailed Ann.\n\n- Bring a coat, since it may rain.\n- The museum is closed on Mondays.\n\n";

fn milliseconds(reply: &str) -> f64 {
    let start = Instant::now();
    black_box(review_answer("Look up the trains, save the times to trip.md and email Ann", reply, Record::default));
    start.elapsed().as_secs_f64() * 1000.0
}

fn main() {
    let reply = PARAGRAPH.repeat(3);
    println!("first review, {} bytes: {:.3} ms", reply.len(), milliseconds(&reply));
    let run_on = reply.replace(". ", ", ").replace(['\n', '-'], " ");
    for (shape, text) in [("paragraphs", reply), ("one sentence", run_on)] {
        for times in [1, 10, 100, 1000] {
            let text = text.repeat(times);
            let best = (0..5).map(|_| milliseconds(&text)).fold(f64::INFINITY, f64::min);
            println!("{shape}, {} bytes: {best:.3} ms", text.len());
        }
    }
}
