//! LTB batch files of each year's dialect.

use std::path::Path;
use std::time::Duration;

use premisa_tptp::{Batch, BatchFile, Error, VariantFinder};

use crate::folder;

const NEWEST: &str = "division.category LTB.XYZ
division.category.training_data Training/XYZ.tgz
% SZS start BatchConfiguration
execution.order unordered
output.required Proof
output.desired Answer ListOfFOF
limit.time.problem.wc 0
limit.time.overall.wc 600
% SZS end BatchConfiguration
% SZS start BatchIncludes
include('Axioms/XYZ001*.ax').
% SZS end BatchIncludes
% SZS start BatchProblems
Problems/XYZ1*.p XYZ1
% Problems/XYZ2*.p XYZ2
% SZS end BatchProblems
% starexec-dependency Problems/XYZ1+1.p
";

fn parse(text: &str) -> Result<BatchFile, Error> {
    BatchFile::parse(Path::new("here/batch"), text.as_bytes())
}

fn only_batch(text: &str) -> Batch {
    let mut file = parse(text).unwrap();
    assert_eq!((file.batches.len(), file.warnings.len()), (1, 0));
    file.batches.remove(0)
}

#[test]
fn the_newest_dialect_is_read_however_it_was_saved() {
    let batch = only_batch(NEWEST);
    assert_eq!(batch.training.as_deref(), Some(Path::new("here/Training/XYZ.tgz")));
    assert!(!batch.ordered && batch.lists_formulas);
    assert_eq!((batch.problem_limit, batch.overall_limit), (None, Some(Duration::from_secs(600))));
    assert_eq!(batch.includes, ["Axioms/XYZ001*.ax"]);
    let [problem] = &batch.problems[..] else { panic!("{:?}", batch.problems) };
    assert_eq!((&*problem.input, &*problem.output), ("Problems/XYZ1*.p", Path::new("XYZ1")));
    let saved = format!("\u{feff}{}", NEWEST.replace(' ', " \t").replace('\n', "  \r\n"));
    assert_eq!(only_batch(saved.trim_end()), batch);
}

#[test]
fn the_first_dialects_have_their_years_order() {
    let list = only_batch("% 2008\n/p/a.p /o/a\n\n/p/b.p /o/b");
    assert_eq!((list.ordered, list.problems.len(), list.overall_limit), (false, 2, None));
    let marked = only_batch(
        "include('a.ax').\n% SZS start BatchProblems\n/p/a.p /o/a\n% SZS end BatchProblems",
    );
    assert_eq!((marked.ordered, marked.includes.len()), (true, 1));
}

#[test]
fn later_batches_keep_only_the_training_data() {
    let second = "% SZS start BatchConfiguration\nlimit.time.problem.wc 30\nexecution.oder blue
        % SZS end BatchConfiguration\n% SZS start BatchProblems\n% SZS end BatchProblems";
    let file = parse(&format!("{NEWEST}{second}")).unwrap();
    let expected = Batch {
        training: file.batches[0].training.clone(),
        ordered: true,
        problem_limit: Some(Duration::from_secs(30)),
        ..Batch::default()
    };
    assert_eq!(file.batches[1], expected);
    let warning = file.warnings[0].to_string();
    assert_eq!(
        warning,
        "here/batch:20: the key `execution.oder` is unknown. The nearest is `execution.order`"
    );
}

#[test]
fn a_malformed_batch_is_refused_with_its_line() {
    for (right, wrong, line, cause) in [
        ("order unordered", "order random", 4, "`ordered` or `unordered`"),
        ("wc 600", "wc soon", 8, "whole number"),
        ("wc 600", "wc -1", 8, "whole number"),
        ("% SZS end BatchConfiguration", "", 10, "expected `% SZS end BatchConfiguration`"),
        ("include('Axioms/XYZ001*.ax').", "include('Axioms", 11, "expected `include"),
        ("% SZS start BatchProblems", "", 14, "must stand after"),
        ("% SZS end BatchProblems", "", 13, "`% SZS end BatchProblems` is missing"),
        (".p XYZ1\n", ".p XYZ1\nlimit.time.overall.wc 5\n", 15, "before the problems"),
        (".p XYZ1\n", ".p\n", 14, "an output file"),
        (".p XYZ1\n", ".p ../XYZ1\n", 14, "without `..`"),
        ("Problems/XYZ1*", "*/XYZ1", 14, "only in its file name"),
    ] {
        let error = parse(&NEWEST.replace(right, wrong)).unwrap_err();
        assert!(error.line == Some(line) && error.message.contains(cause), "{error}");
    }
    assert!(parse(&format!("{NEWEST}\nlimit.time.overall.wc 5")).is_err());
    assert_eq!(parse("output.p a\nlimit.p b").unwrap().batches[0].problems.len(), 2);
    assert!(parse("").unwrap_err().message.contains("no batch"));
    assert_eq!(parse("fof(a, axiom, p).").unwrap_err().line, Some(1));
}

#[test]
fn a_star_stands_for_a_sign_and_digits() {
    let names =
        ["P/a1+1.p", "P/a1^12.p", "P/a1_2.p", "P/a1.p", "P/a10+1.p", "P/a1+1.p~", "P/b+1.p"];
    let folder = folder(&names.map(|name| (name, "")));
    let mut finder = VariantFinder::default();
    let mut find = |input| {
        Vec::from_iter(finder.find(folder.path(), input).into_iter().map(|variant| variant.name))
    };
    assert_eq!(find("P/a1*.p"), names[..3]);
    assert_eq!(find("P/a1.p"), ["P/a1.p"]);
    assert!(find("P/c*.p").is_empty() && find("Q/a1*.p").is_empty() && find("P/c.p").is_empty());
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_batch_is_read_or_refused_with_its_line(text in crate::damaged(NEWEST)) {
        let error = BatchFile::parse(Path::new("batch"), &text).err();
        proptest::prop_assert!(error.is_none_or(|error| error.line.is_some()));
    }
}

#[test]
fn a_file_may_be_named_like_a_key_and_a_mistyped_key_names_the_right_one() {
    let text = "limit.time.overal.wc 5\n% SZS start BatchProblems\nlimit.tptp out\n% SZS end BatchProblems";
    let file = BatchFile::parse("batch".as_ref(), text.as_bytes()).unwrap();
    assert_eq!(file.batches[0].problems[0].input, "limit.tptp");
    assert!(file.warnings[0].message.ends_with("`limit.time.overall.wc`"));
}

#[test]
fn answers_are_wanted_if_they_are_required_or_desired() {
    for (key, wanted) in
        [("required Proof Answer", true), ("desired Answer", true), ("desired Proof", false)]
    {
        assert_eq!(only_batch(&format!("output.{key}\na.p a")).wants_answers, wanted);
    }
}

#[test]
fn a_marker_with_control_characters_is_refused_on_its_own_line() {
    for damaged in ["\x1b[1mBatchProblems\x1b[0m", "BatchProblems\0"] {
        let error =
            parse(&format!("% SZS start {damaged}\na.p a\n% SZS end BatchProblems")).unwrap_err();
        assert!(error.line == Some(1) && error.message.contains("control character"), "{error}");
    }
}
