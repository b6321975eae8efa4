//! Vampire: a TPTP prover with options that some problems need, and others that are unsound.
//!
//! In Vampire 5.1:
//!
//! - `-uwa alasca_*` without `-alasca on` derives `$false` from the axioms of arithmetic. Such a strategy is refused.
//!   The CASC schedule has nine of them, so a schedule runs with `-uwa auto`.
//! - `-inj on` inverts a function that is not injective. It is always turned off.
//! - `-newcnf on` gives the wrong polarity to a `$let` that it inlines. It is turned off where there is a `$let`.
//! - Tuples are read only under `-newcnf on`, which is then used without inlining.

use premisa_tptp::lexer::{Token, tokens};

use super::external;
use super::kind::{Dialect, Execution, Kind};
use crate::{Command, Ending, output};

pub const KIND: Kind = Kind {
    name: "vampire",
    find: external::find,
    check,
    execution: Execution::Process(Dialect { write, read: output::read }),
};

/// The short and the long name of an option.
type Names = [&'static str; 2];

const ABSTRACTION: Names = ["uwa", "unification_with_abstraction"];
const ALASCA: Names = ["alasca", "abstracting_linear_arithmetic_superposition_calculus"];
const INJECTIVITY: Names = ["inj", "injectivity"];
const FORCED: Names = ["forced_options"; 2];

/// The value that an option ends up with: its forced one, or else the last that is given directly or by `--decode`.
fn value_of(arguments: &[String], names: Names) -> Option<&str> {
    let given = || arguments.iter().zip(&arguments[arguments.len().min(1)..]);
    let given = || given().filter_map(|(name, value)| Some((name.strip_prefix('-')?, &**value)));
    let given = || given().map(|(name, value)| (name.trim_start_matches('-'), value));
    let among = |list| setting_in(list, names);
    let forced = given().rfind(|(name, _)| FORCED.contains(name));
    let mut plain = given().filter_map(|(name, value)| match name {
        // A strategy is encoded as `ALGORITHM_RATIO_SETTINGS_TIME`.
        "decode" => among(value.splitn(3, '_').nth(2)?.rsplit_once('_')?.0),
        _ => names.contains(&name).then_some(value),
    });
    forced.and_then(|(_, list)| among(list)).or(plain.next_back())
}

/// An option's value in a list such as `a=on:b=2`.
fn setting_in(list: &str, names: Names) -> Option<&str> {
    let mut settings = list.rsplit(':').filter_map(|setting| setting.split_once('='));
    settings.find(|(name, _)| names.contains(name)).map(|(_, value)| value)
}

fn is_on(arguments: &[String], names: Names) -> bool {
    matches!(value_of(arguments, names), Some("on" | "true"))
}

fn check(arguments: &[String]) -> Result<(), String> {
    match value_of(arguments, ABSTRACTION) {
        Some(mode) if mode.starts_with("alasca") && !is_on(arguments, ALASCA) => {
            Err(format!("`-uwa {mode}` is unsound without `-alasca on`"))
        }
        _ => Ok(()),
    }
}

/// Adds `--forced_options`, which override all others, even those inside a schedule.
fn write(problem: String, command: &mut Command) -> Result<String, Ending> {
    let arguments = &mut command.arguments;
    let runs_schedule = value_of(arguments, ["mode"; 2]).is_some_and(|mode| mode != "vampire");
    let has_numbers = || ["$int", "$rat", "$real"].iter().any(|it| problem.contains(it));
    let mut forced = Vec::new();
    if has_tuple(&problem) {
        // Forced options take effect only after parsing.
        arguments.extend(["-newcnf".into(), "on".into()]);
        forced.push("newcnf=on:ile=off");
    } else if problem.contains("$let") {
        forced.push("newcnf=off");
    }
    if (runs_schedule || is_on(arguments, INJECTIVITY)) && problem.contains("thf(") {
        forced.push("inj=off");
    }
    if runs_schedule && (problem.contains("tff(") || has_numbers()) {
        forced.push("uwa=auto");
    }
    if !forced.is_empty() {
        let own = arguments.iter().rposition(|it| FORCED.contains(&it.trim_start_matches('-')));
        let own = own.and_then(|place| arguments.get(place + 1)).map(String::as_str);
        let all: Vec<_> = own.filter(|it| !it.is_empty()).into_iter().chain(forced).collect();
        arguments.extend(["--forced_options".into(), all.join(":")]);
    }
    Ok(problem)
}

/// Whether a TFF unit has a `[` that does not open a quantifier's variables.
fn has_tuple(problem: &str) -> bool {
    let mut previous = None;
    problem.contains("tff(")
        && tokens(problem.as_bytes()).flatten().any(|token| {
            let before = previous.replace(token);
            token == Token::OpenList
                && !matches!(
                    before,
                    Some(Token::Forall | Token::Exists | Token::Lambda | Token::ForallType)
                )
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split_whitespace().map(String::from).collect()
    }

    #[test]
    fn alascas_abstraction_is_refused_without_its_calculus_however_it_is_spelled() {
        for unsound in [
            "-uwa alasca_main",
            "-s -10 --unification_with_abstraction alasca_can_abstract -alasca on -alasca off",
            "--decode lrs+10_1:1_uwa=alasca_main_floor_100",
            "--forced_options alasca=off -alasca on -uwa alasca_main",
        ] {
            assert!(check(&words(unsound)).is_err(), "{unsound}");
        }
        for sound in [
            "",
            "-uwa all",
            "-uwa alasca_main -alasca on",
            "--decode dis+1_1:1_alasca=on:uwa=alasca_main_0",
        ] {
            assert_eq!(check(&words(sound)), Ok(()), "{sound}");
        }
    }

    #[test]
    fn options_are_forced_only_where_the_problem_calls_for_it() {
        let typed = "tff(a,axiom,![X0: $int]: p(X0)).";
        let higher_order = "thf(a,axiom,p @ (^[X0: $i]: X0)).";
        for (arguments, problem, forced) in [
            ("-newcnf on", typed, None),
            ("--mode casc", "fof(a,axiom,?[X0]: p(X0)).", None),
            ("", "tff(a,axiom,[a,b] = c).", Some("newcnf=on:ile=off")),
            ("-newcnf on", "tff(a,axiom,$let(b: $o,b := q,b)).", Some("newcnf=off")),
            ("-inj on", higher_order, Some("inj=off")),
            ("--forced_options av=off --mode casc", typed, Some("av=off:uwa=auto")),
        ] {
            let mut command = Command { arguments: words(arguments), ..Command::default() };
            write(problem.into(), &mut command).unwrap();
            let added = command.arguments[words(arguments).len()..].last();
            assert_eq!(added.map(String::as_str), forced, "{arguments} on {problem}");
        }
    }
}
