//! A PDF's text, a page at a time, in the order that it is drawn. Spaces and line ends come from the glyphs' places.

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, interpret_page,
};

use super::{Output, Stop};
use crate::DocumentError;
use crate::error::damaged;

const UNITS_PER_EM: f64 = 1000.0;
/// Gaps between glyphs, in ems.
const WORD_GAP: f64 = 0.15;
const COLUMN_GAP: f64 = 1.5;
const LINE_GAP: f64 = 0.6;
const PARAGRAPH_GAP: f64 = 1.8;
const LIGATURES: [&str; 7] = ["ff", "fi", "fl", "ffi", "ffl", "st", "st"];

pub(super) fn read(bytes: &[u8], output: &mut Output) -> Result<(), Stop> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => DocumentError::Encrypted,
        LoadPdfError::Invalid => damaged("the PDF's pages cannot be found"),
    })?;
    let (pages, cache) = (pdf.pages(), InterpreterCache::new());
    let draw = |number: usize| {
        let page = &pages[number - 1];
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut context = Context::new(Affine::IDENTITY, bounds, &cache, pdf.xref(), InterpreterSettings::default());
        let mut drawn = DrawnPage::default();
        interpret_page(page, &mut context, &mut drawn);
        drawn
    };

    let mut has_marks = false;
    let has_text = (1..=pages.len()).map(draw).any(|page| {
        has_marks |= page.has_marks;
        page.has_text()
    });
    if !has_text {
        return Err(if has_marks { DocumentError::Scanned } else { damaged("no page of it shows anything") }.into());
    }
    for number in output.wanted(pages.len()) {
        output.begin(number, format!("Page {number} of {}", pages.len()));
        let page = draw(number);
        output.write(match (page.has_text(), page.has_marks) {
            (true, _) => page.text.trim(),
            (false, true) => "(This page has no text layer: it is a scan or a picture.)",
            (false, false) => "(This page is blank, or damaged.)",
        })?;
    }
    Ok(())
}

#[derive(Default)]
struct DrawnPage {
    text: String,
    has_marks: bool,
    /// Where the last glyph began and ended, its size, and its code.
    last: Option<(Point, Point, f64, u32)>,
}

impl DrawnPage {
    fn has_text(&self) -> bool {
        self.text.chars().any(|c| !c.is_whitespace() && c != char::REPLACEMENT_CHARACTER)
    }

    fn add(&mut self, glyph: &Glyph, transform: Affine) {
        let advance = match glyph {
            Glyph::Outline(glyph) => glyph.advance_width(),
            Glyph::Type3(glyph) => glyph.advance_width(),
        };
        let start = transform * Point::ZERO;
        let em: Vec2 = transform * Point::new(UNITS_PER_EM, 0.0) - start;
        let end = start + em * advance.map_or(0.5, |advance| f64::from(advance) / UNITS_PER_EM);
        if let Some((last_start, last_end, size, code)) = self.last {
            let scale = em.length() * size.max(em.length());
            // Outlined and mock-bold text is drawn twice.
            if code == glyph.char_code() && start.distance(last_start) < size * 0.05 {
                return;
            }
            let (along, across) = (em.dot(start - last_end) / scale, em.cross(start - last_end).abs() / scale);
            self.separate(match () {
                () if across > PARAGRAPH_GAP => "\n\n",
                () if across > LINE_GAP => "\n",
                () if along.abs() > COLUMN_GAP => "\t",
                () if along > WORD_GAP => " ",
                () => "",
            });
        }
        self.last = Some((start, end, em.length(), glyph.char_code()));
        match glyph.as_unicode() {
            Some(BfString::Char(letter)) => self.push(letter),
            Some(BfString::String(letters)) => letters.chars().for_each(|letter| self.push(letter)),
            None => self.push(char::REPLACEMENT_CHARACTER),
        }
    }

    fn separate(&mut self, gap: &str) {
        if !gap.is_empty() {
            self.text.truncate(self.text.trim_end_matches([' ', '\t']).len());
            self.text.push_str(gap);
        }
    }

    fn push(&mut self, letter: char) {
        match letter {
            '\u{fb00}'..='\u{fb06}' => self.text.push_str(LIGATURES[letter as usize - 0xfb00]),
            _ if letter.is_control() => self.text.push(' '),
            _ => self.text.push(letter),
        }
    }
}

impl<'a> Device<'a> for DrawnPage {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        self.has_marks = true;
        run.glyphs().iter().for_each(|glyph| self.add(glyph, props.transform * glyph.transform()));
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.has_marks = true;
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.has_marks = true;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
