//! The layers that the crate's front page describes.

use std::collections::BTreeMap;
use std::path::Path;

const LAYERS: &str = "util ranking trees formula countermodel library rankers cascade training \
                      config registry learner evaluation";

/// For each module but the root and the tests, the modules that it imports.
fn imports() -> BTreeMap<String, Vec<String>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut texts = BTreeMap::new();
    for file in walkdir::WalkDir::new(&root).into_iter().map(|it| it.unwrap().into_path()) {
        let module = file.strip_prefix(&root).unwrap().with_extension("");
        if file.is_file() && !module.ends_with("lib") && !module.ends_with("tests") {
            let text = std::fs::read_to_string(&file).unwrap();
            texts.insert(module.to_str().unwrap().replace('/', "::"), text);
        }
    }
    let imported = |module: &str, line: &str| {
        let path = line.strip_prefix("use ")?;
        let path = match (path.strip_prefix("super::"), module.rsplit_once("::")) {
            (Some(rest), Some((parent, _))) => format!("{parent}::{rest}"),
            _ => path.strip_prefix("crate::")?.into(),
        };
        let owner = texts.keys().rfind(|other| path.starts_with(&format!("{other}::")));
        Some(owner.unwrap_or_else(|| panic!("{module} imports {path} through the root")).clone())
    };
    let all = |module, text: &str| text.lines().filter_map(|it| imported(module, it)).collect();
    texts.iter().map(|(module, text)| (module.clone(), all(module, text))).collect()
}

#[test]
fn imports_go_down_the_layers_and_form_no_cycle() {
    let mut imports = imports();
    assert!(imports["learner"].contains(&"library::knowledge".into()));
    let layer = |module: &str| {
        let top = module.split("::").next();
        LAYERS.split(' ').position(|it| Some(it) == top).expect("each module has a layer")
    };
    for (module, others) in &imports {
        assert!(others.iter().all(|it| layer(it) <= layer(module)), "{module} imports {others:?}");
    }
    let is_leaf =
        |all: &BTreeMap<_, Vec<_>>, it: &String| !all[it].iter().any(|it| all.contains_key(it));
    while let Some(leaf) = imports.keys().find(|it| is_leaf(&imports, it)).cloned() {
        imports.remove(&leaf);
    }
    assert!(imports.is_empty(), "there is a cycle among {:?}", imports.keys());
}
