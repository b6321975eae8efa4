//! The project's own library says only what E can prove.

use std::path::Path;
use std::process::Command;

use premisa_tptp::{Role, Theory, read_proofs};

use crate::folder;

/// No one strategy finds every proof quickly.
const STRATEGIES: [&str; 4] = [
    "-tKBO6 -WSelectMaxLComplexAvoidPosPred --destructive-er -F1 \
     -H(6*ConjectureRelativeSymbolWeight(SimulateSOS,0.3,100,100,100,100,1.5,1.5,1),1*FIFOWeight(ConstPrio))",
    "-tLPO4 -Ginvfreq -WNoSelection -H(8*Clauseweight(PreferGround,1,1,1),1*FIFOWeight(ConstPrio))",
    "-tKBO6 --order-weights=subset:30 -WNoSelection -H(1*Clauseweight(PreferGround,1,1,1))",
    "--auto",
];

fn e_proves(problem: &Path, strategy: &str) -> bool {
    let mut e = Command::new("eprover");
    e.args(["--silent", "--proof-object", "--processed-clauses-limit=1500", "--cpu-limit=10"]);
    let output = e.args(strategy.split(' ')).arg(problem).output().expect("the tests need E");
    String::from_utf8_lossy(&output.stdout).contains("SZS status Theorem")
}

#[test]
fn each_theorem_follows_from_the_earlier_premises_that_are_listed_for_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../problems");
    let mut theory = Theory::new();
    let problems = theory.load_library(&root.join("library.p"), |_| false).unwrap();
    let proofs = read_proofs(&root.join("library.deps")).unwrap();
    assert!(problems.len() >= 150 && problems.len() == proofs.named().len());
    for (&problem, proof) in problems.iter().zip(proofs.named()) {
        assert_eq!(theory.problem_name(problem), proof.goal);
        let mut text = String::new();
        for name in &proof.premises {
            let premise = theory.premises(problem).find(|&unit| theory.name(unit) == name);
            theory.write_unit(&mut text, premise.expect(name), Role::Axiom);
        }
        theory.write_unit(&mut text, theory.goals(problem)[0], Role::Conjecture);
        let folder = folder(&[("theorem.p", &text)]);
        let path = folder.path().join("theorem.p");
        assert!(STRATEGIES.iter().any(|strategy| e_proves(&path, strategy)), "{text}");
    }
}
