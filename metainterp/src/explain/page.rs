//! The report as one page of HTML, with no script and nothing to fetch. Invariant: all text goes through `escape`.

use super::listing::Story;
use super::profile::{Counts, Profile, rank};
use super::sampler::Activity;
use super::summary::percent;
use crate::jit::Jit;
use html_escape::encode_safe as escape;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Only the hottest are shown in full.
const MOST_LISTINGS: usize = 60;
const MOST_FILES: usize = 20;
/// In a longer file, only the lines near a sample are shown.
const SHORT_FILE: usize = 300;
const CONTEXT: u32 = 5;

pub(super) fn write(jit: &Jit, profile: &Profile, summary: &str) -> String {
    profile.read(|counts| {
        let page = Page::new(&counts);
        let listed = &page.hottest[..page.hottest.len().min(MOST_LISTINGS)];
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            summary = escape(summary),
            sources = page.sources(),
            tree = page.tree(std::ptr::null()),
            listings = listed.iter().map(|&index| page.listing(jit, index)).collect::<String>(),
        )
    })
}

/// By their numbers: the text, and the samples of each activity.
type SampledLines<'a> = BTreeMap<u32, (&'a str, Vec<(Activity, u64)>)>;

struct Page<'a> {
    counts: &'a Counts,
    total: u64,
    /// By the index of a story.
    samples: Vec<u64>,
    /// All those indices.
    hottest: Vec<usize>,
    /// The bridges of each trace. Under null are the roots.
    children: FxHashMap<*const Story, Vec<usize>>,
}

impl Page<'_> {
    fn new(counts: &Counts) -> Page<'_> {
        let (mut samples, mut children) = (vec![0; counts.stories.len()], FxHashMap::<_, Vec<_>>::default());
        counts.spots.iter().for_each(|(spot, count)| spot.place.iter().for_each(|place| samples[place.0] += count));
        for (index, story) in counts.stories.iter().enumerate() {
            children
                .entry(story.parent.as_ref().map_or(std::ptr::null(), |parent| Rc::as_ptr(&parent.0)))
                .or_default()
                .push(index);
        }
        let hottest = rank(samples.iter().copied().enumerate()).into_iter().map(|(index, _)| index).collect();
        Page { counts, total: counts.sample_count(), samples, hottest, children }
    }

    fn share(&self, samples: u64) -> String {
        if samples == 0 { String::new() } else { percent(samples, self.total) }
    }

    /// The start of a table's row, and its first cell. The root makes a little time visible.
    fn shaded_row(&self, samples: u64) -> String {
        let heat = (samples as f64 / self.total.max(1) as f64).sqrt();
        format!(r#"<tr style="--heat:{heat:.2}"><td class="share">{}</td>"#, self.share(samples))
    }

    fn sources(&self) -> String {
        let files = self.counts.ranked(|_, location| Some(location?.file));
        let spots = self.counts.ranked(|spot, location| Some((location?, spot.activity)));
        let table = |(file, samples): &(String, u64)| {
            let mut lines: SampledLines = BTreeMap::new();
            for ((location, activity), count) in spots.iter().filter(|spot| spot.0.0.file == *file) {
                lines.entry(location.line).or_insert((&location.text, Vec::new())).1.push((*activity, *count));
            }
            format!(
                "<h3>{} {}</h3><table>{}</table>",
                self.share(*samples),
                escape(file),
                self.source_rows(file, &lines)
            )
        };
        files.iter().take(MOST_FILES).map(table).collect()
    }

    fn source_rows(&self, file: &str, sampled: &SampledLines) -> String {
        let position =
            self.counts.spots.keys().filter_map(|spot| spot.position).find(|position| position.locate().file == file);
        let source = position.and_then(|position| position.described().source()).unwrap_or_default();
        let mut lines: BTreeMap<u32, &str> = sampled.iter().map(|(&line, &(text, _))| (line, text)).collect();
        let is_short = source.lines().count() <= SHORT_FILE;
        let is_shown =
            |line: u32| is_short || sampled.range(line.saturating_sub(CONTEXT)..=line + CONTEXT).next().is_some();
        lines.extend((1..).zip(source.lines()).filter(|&(line, _)| is_shown(line)));
        let row = |(line, text): (u32, &str)| {
            let spent = sampled.get(&line).map_or(&[][..], |entry| &entry.1);
            let how: Vec<_> =
                spent.iter().map(|&(activity, count)| format!("{} {}", activity.name(), self.share(count))).collect();
            let start = self.shaded_row(spent.iter().map(|part| part.1).sum());
            format!(
                r#"{start}<td class="number">{line}</td><td>{}</td><td class="aside">{}</td></tr>"#,
                escape(text),
                how.join(", ")
            )
        };
        lines.into_iter().map(row).collect()
    }

    fn tree(&self, parent: *const Story) -> String {
        let item = |&index: &usize| {
            let story = &self.counts.stories[index];
            let failures =
                story.parent.as_ref().and_then(|(parent, guard)| self.counts.exits.get(&(Rc::as_ptr(parent), *guard)));
            let reason = failures.and_then(|failures| failures.reason.as_deref()).unwrap_or_default();
            let mut title = escape(&story.title()).into_owned();
            if self.hottest.iter().take(MOST_LISTINGS).any(|&listed| listed == index) {
                title = format!(r##"<a href="#trace{index}">{title}</a>"##);
            }
            let (share, bridges) = (self.share(self.samples[index]), self.tree(Rc::as_ptr(story)));
            format!(r#"<li><b>{share}</b> {title} <span class="aside">{}</span>{bridges}</li>"#, escape(reason))
        };
        self.children
            .get(&parent)
            .map(|all| format!("<ul>{}</ul>", all.iter().map(item).collect::<String>()))
            .unwrap_or_default()
    }

    fn listing(&self, jit: &Jit, index: usize) -> String {
        let story = &self.counts.stories[index];
        let (rows, out_of_line) = story.rows(jit, true);
        let mut samples = vec![0; rows.len() + 1];
        for (spot, count) in &self.counts.spots {
            spot.place
                .iter()
                .filter(|place| place.0 == index)
                .for_each(|place| samples[place.1.unwrap_or(rows.len())] += count);
        }
        let source = |row: &super::listing::Row| {
            let location = row.location.iter().map(|at| format!("{}:{}  {}", at.function, at.line, at.text));
            location.chain(row.remarks.iter().cloned()).collect::<Vec<_>>().join("\n")
        };
        let cells = rows.iter().map(|row| [source(row), row.ir.clone(), row.assembly.join("\n")]);
        let cells = cells.chain([[String::new(), String::new(), out_of_line.join("\n")]]).zip(samples);
        let row = |(cells, samples): ([String; 3], u64)| {
            self.shaded_row(samples) + &cells.map(|text| format!("<td>{}</td>", escape(&text))).concat() + "</tr>"
        };
        format!(
            r#"<h3 id="trace{index}">{} {}</h3><table class="trace"><tr><th></th><th>source</th><th>IR</th><th>assembly</th></tr>{}</table>"#,
            self.share(self.samples[index]),
            escape(&story.title()),
            cells.map(row).collect::<String>(),
        )
    }
}
