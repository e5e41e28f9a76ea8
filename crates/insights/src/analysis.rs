//! The stages from a log to its findings.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use rayon::prelude::*;
use session2vec_corpus::{Inputs, Job, KeptAudit};
use session2vec_data::{Error, Result};
use session2vec_export::{Review, RulesTable};
use session2vec_logs::Counts;
use strum::VariantArray;

use crate::catalog::Catalog;
use crate::diagnosis::Diagnoser;
use crate::evidence::{Evidence, gather};
use crate::limits::limits;
use crate::log::Log;
use crate::lookalikes::Lookalikes;
use crate::periods::{periods, usual_days};
use crate::problems::{Cures, Needs, problems};
use crate::respelling::Speller;
use crate::suspects::{Suspect, suspects};
use crate::tally::Tallies;
use crate::trends::{Changes, trends};
use crate::{Coverage, Insights, Symptom};

/// All that takes long to find out.
pub(crate) struct Analysis {
    log: Log,
    counts: Counts,
    tallies: Tallies,
    days: Vec<u32>,
    changes: Changes,
    catalog: Option<Catalog>,
    /// Of each symptom that the log can tell.
    suspects: BTreeMap<Symptom, Vec<Suspect>>,
    /// Every query that may be listed.
    queries: Vec<u32>,
    evidence: HashMap<u32, Evidence>,
    speller: Speller,
}

impl Analysis {
    pub fn of(inputs: &Inputs, job: Job<'_>) -> Result<Self> {
        let audit = KeptAudit::default();
        let mut log = Log::read(inputs, Job { observer: &audit.watching(job.observer), ..job })?;

        job.stage("Counting")?;
        let tallies = Tallies::of(&log, job.beside(&log.corpus)?)?;
        if tallies.total.searches == 0 {
            return Err(Error::Insufficient(
                "the log has no searches; `session2vec sessions` shows how it is read".into(),
            ));
        }
        let days = usual_days(&tallies);
        let (changes, catalog) = rayon::join(|| Changes::of(&log, &tallies, &days), || Catalog::of(&log.corpus));
        let changes = changes?;
        let told = Symptom::VARIANTS.iter().filter(|symptom| symptom.is_told(&tallies.total, catalog.is_some()));
        let suspects: BTreeMap<_, _> = told.map(|&it| (it, suspects(it, &log, &tallies, catalog.as_ref()))).collect();
        let changed = changes.rising.iter().chain(&changes.falling).map(|change| change.query);
        let mut queries: Vec<u32> = suspects.values().flatten().map(|suspect| suspect.query).chain(changed).collect();
        queries.sort_unstable();
        queries.dedup();
        let evidence = gather(&log, &queries)?;

        let job = job.reserve(tallies.bytes() + catalog.as_ref().map_or(0, Catalog::bytes))?;
        let mut speller = Speller::learn(&mut log.corpus, &queries, job)?;
        if let Some(catalog) = &catalog {
            let failing =
                Vec::from_iter(queries.iter().copied().filter(|&it| tallies.of_query(it).is_seldom_clicked()));
            speller.learn_from_catalog(catalog, &log.corpus, &failing, job)?;
        }
        Ok(Analysis {
            log,
            counts: audit.get().counts,
            tallies,
            days,
            changes,
            catalog,
            suspects,
            queries,
            evidence,
            speller,
        })
    }

    /// The findings, without the cures that `review` and `rules` have decided against.
    pub fn findings(&self, review: Option<&Review<'_>>, rules: Option<&RulesTable<'_>>) -> Insights {
        let Analysis { log, tallies, evidence, speller, changes, .. } = self;
        let catalog = self.catalog.as_ref();
        let lookalikes = &Lookalikes::of(log, tallies, catalog);
        let diagnoser = Diagnoser { log, tallies, catalog, speller, lookalikes, evidence, review, rules };
        // A rule that one query calls for applies to every query with those words.
        let pairs: Vec<_> = self.queries.par_iter().flat_map_iter(|&query| diagnoser.pairs(query)).collect();
        let mut speller = speller.clone();
        pairs.into_iter().for_each(|pair| speller.add(pair));
        let diagnoser = Diagnoser { speller: &speller, ..diagnoser };

        let needs: Vec<_> = self.queries.par_iter().map(|&query| (query, diagnoser.need(query))).collect();
        let needs = Needs::from_iter(needs);
        let mut cures = Cures::default();
        let mut coverage = BTreeMap::new();
        let mut list = |symptom: Symptom| {
            let Some(suspects) = self.suspects.get(&symptom) else { return Vec::new() };
            let problems = problems(symptom, suspects, &diagnoser, &needs, &mut cures);
            let [failed, withheld] = [&tallies.total, &tallies.withheld].map(|tally| Some(symptom.failures(tally)?[0]));
            coverage.insert(symptom, Coverage { failed, listed: problems.iter().map(|it| it.failed).sum(), withheld });
            problems
        };
        Insights {
            figures: tallies.total.figures(&tallies.total),
            periods: periods(tallies, &self.days),
            no_results: list(Symptom::NoResults),
            no_clicks: list(Symptom::NoClicks),
            retyped: list(Symptom::Retyped),
            ranked_low: list(Symptom::RankedLow),
            unmatched: list(Symptom::Unmatched),
            cures: cures.into_sorted(),
            coverage,
            rising: trends(&changes.rising, log, &needs),
            falling: trends(&changes.falling, log, &needs),
            windows: changes.windows.clone(),
            limits: limits(&log.corpus, tallies, &self.days),
            min_users: log.corpus.min_users,
            counts: self.counts.clone(),
        }
    }
}
