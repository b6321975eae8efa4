//! Proves a library, and lists each proof's premises: `prove_library LIBRARY OUTPUT_FOLDER`.

fn main() -> anyhow::Result<()> {
    premisa::init(); // Provers run in workers, which are copies of this program.
    let mut paths = std::env::args_os().skip(1).map(Into::into);
    let mut options = premisa::prove::Options::default();
    options.input.library = paths.next();
    options.out = paths.next();
    options.run.cpu = Some(std::time::Duration::from_secs(60));

    let outcome = premisa::prove::run(&options, &mut ())?;
    let source = premisa::report::Source { out: options.out, store: None };
    for result in source.results()? {
        println!("{} is {}: {}", result.problem, result.status, result.premises.join(" "));
    }
    println!("{}\n{outcome}", outcome.summary);
    Ok(())
}
