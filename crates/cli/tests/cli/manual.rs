//! Help, man pages and completions.

use std::process::Command;

use crate::sandbox::Sandbox;

#[test]
fn each_command_has_a_man_page_and_help_with_an_example() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("man pages", 0);
    let pages: Vec<_> = std::fs::read_dir(sandbox.path("pages")).unwrap().flatten().collect();
    assert!(pages.len() > 12);
    for page in pages {
        let command = page.file_name().to_str().unwrap().trim_end_matches(".1").replace('-', " ");
        let (help, _) = sandbox.run(&format!("{} --help", &command["premisa".len()..]), 0);
        let examples = help.split_once("\nExample").unwrap_or_else(|| panic!("{help}")).1;
        assert!(examples.contains(&command), "{help}");
        assert!(std::fs::read_to_string(page.path()).unwrap().contains("Example"));
    }
    assert!(sandbox.run("man", 0).0.contains(".TH premisa 1"));
}

#[test]
fn bash_completes_an_option() {
    let (script, _) = Sandbox::with(&[]).run("completions bash", 0);
    let typing = "COMP_WORDS=(premisa prove --rech); COMP_CWORD=2; _premisa premisa --rech prove; echo $COMPREPLY";
    let output =
        Command::new("bash").args(["-c", &format!("{script}\n{typing}")]).output().unwrap();
    assert_eq!(output.stdout, b"--recheck\n");
}
