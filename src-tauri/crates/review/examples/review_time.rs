//! Times the first review in a process, which is the only one that a one-shot turn makes, and a reply 1,000 times as long.

use std::hint::black_box;
use std::time::Instant;

use reins_review::{Record, review_answer};

const PARAGRAPH: &str = "The train leaves at 9:40 and takes about two hours, so you would arrive well before lunch. \
    Tickets cost less when they are booked a week ahead, according to https://example.com/fares. I saved the times to \
    trip.md and emailed Ann.\n\n- Bring a coat, since it may rain.\n- The museum is closed on Mondays.\n\n";

fn main() {
    for paragraphs in [3, 3000] {
        let reply = PARAGRAPH.repeat(paragraphs);
        let start = Instant::now();
        black_box(review_answer(
            "Look up the trains, save the times to trip.md and email Ann",
            &reply,
            Record::default,
        ));
        println!("{} bytes: {:.3} ms", reply.len(), start.elapsed().as_secs_f64() * 1000.0);
    }
}
