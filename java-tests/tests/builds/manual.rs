//! The code blocks of the README and the manual.

use std::path::Path;

use heapsets_java_tests::repository;

const PAGES: [&str; 2] = ["README.md", "docs/testing.md"];
/// A snippet may leave these out.
const IMPORTS: &str = "import static dev.heapsets.HeapSet.*; import static dev.heapsets.HeapSets.*; \
    import static org.junit.jupiter.api.Assertions.*; import dev.heapsets.*; import dev.heapsets.junit.*; \
    import java.lang.ref.*; import java.nio.file.*; import java.util.*; import org.junit.jupiter.api.*; \
    import shop.*;";

/// Makes a test class of each Java block, and returns their names. A block is a test class, test methods or
/// statements. Each has a package of its own, so that two may use one name.
pub fn write_snippets(folder: &Path) -> Vec<String> {
    std::fs::create_dir_all(folder).unwrap();
    let write = |(number, block): (usize, String)| {
        let (imports, code): (Vec<_>, Vec<_>) = block.lines().partition(|line| line.starts_with("import "));
        let (imports, code) = (imports.join("\n"), code.join("\n"));
        let declared = code.lines().find_map(|line| line.strip_prefix("class ")?.split(' ').next());
        let class = match declared {
            Some(_) => code.clone(),
            None if code.contains("@Test") => format!("class Snippet {{\n{code}\n}}"),
            None => format!("class Snippet {{ @Test void runs() throws Exception {{\n{code}\n}} }}"),
        };
        let source = format!("package snippet{number}; {IMPORTS}\n{imports}\n{class}\n");
        std::fs::write(folder.join(format!("Snippet{number}.java")), source).unwrap();
        format!("snippet{number}.{}", declared.unwrap_or("Snippet"))
    };
    blocks("java").into_iter().enumerate().map(write).collect()
}

fn blocks(language: &str) -> Vec<String> {
    let pages = PAGES.map(|page| std::fs::read_to_string(repository().join(page)).unwrap_or_default());
    let opening = format!("```{language}\n");
    let blocks = pages.iter().flat_map(|page| page.split(&opening).skip(1));
    blocks.map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn the_recipes_name_this_release() {
    let version = env!("CARGO_PKG_VERSION");
    let recipes = [blocks("xml"), blocks("groovy"), blocks("kotlin")].concat();
    let versioned = |recipe: &&String| recipe.contains("dev.heapsets");
    let recipes: Vec<_> = recipes.iter().filter(versioned).collect();
    assert!(!recipes.is_empty());
    recipes.iter().for_each(|recipe| assert!(recipe.contains(version), "{recipe}"));
}
