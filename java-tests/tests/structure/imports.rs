//! Finds which file of a crate imports which.
//!
//! A file imports the innermost module that one of its paths names, so `crate::heap::graph::Edge` imports
//! `heap/graph.rs`. Paths count in `use` declarations, in code and in macros. A `mod` declaration is not an
//! import, and neither is anything under `#[cfg(test)]`.
//!
//! A parent may pass on an item of a module below it. If `heap/mod.rs` says `pub use graph::Edge`, that line is
//! not an import. Instead, every file that uses `crate::heap::Edge` imports `heap/graph.rs`. So does
//! `heap/mod.rs` itself, if its own code uses `Edge`. `pub use graph::*` hides the names, and is a plain import.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Item, ItemMod, Lit, Meta, UseTree};

use crate::sources::Sources;

/// The names that lead from the root of a crate to a module.
type ModulePath = Vec<String>;

/// One place where a file names another file of its crate.
pub struct Import {
    pub from: PathBuf,
    pub line: usize,
    pub to: PathBuf,
}

/// The imports of the crate whose `lib.rs` or `main.rs` is `root`.
pub fn of_crate(sources: &Sources, root: &Path) -> Vec<Import> {
    let mut reader = Reader {
        sources,
        scope: Scope { module: Vec::new(), file: root.into(), folder: root.parent().unwrap().into() },
        files: BTreeMap::new(),
        mentions: Vec::new(),
        uses: BTreeMap::new(),
    };
    reader.read_file();
    let mut imports = Vec::new();
    for mention in &reader.mentions {
        for module in reader.imported_by(mention) {
            let (from, to) = (mention.file.clone(), reader.files[&module].clone());
            imports.extend((from != to).then_some(Import { from, line: mention.line, to }));
        }
    }
    imports
}

/// A path as it is written, and where.
struct Mention {
    module: ModulePath,
    file: PathBuf,
    line: usize,
    names: Vec<String>,
    form: Form,
}

enum Form {
    /// A path in code or in a macro.
    Code,
    /// `use path as alias`. Without `as`, the alias is the last name.
    Use { alias: String, is_public: bool },
    /// `use path::*`.
    Glob,
}

impl Mention {
    fn gives_name(&self, name: &str) -> bool {
        matches!(&self.form, Form::Use { alias, .. } if alias == name)
    }
}

/// The module that is being read.
struct Scope {
    module: ModulePath,
    file: PathBuf,
    /// Where the files of its child modules are.
    folder: PathBuf,
}

struct Reader<'a> {
    sources: &'a Sources,
    scope: Scope,
    /// The file of each module. An inline module has its parent's.
    files: BTreeMap<ModulePath, PathBuf>,
    mentions: Vec<Mention>,
    /// For each module, the positions in `mentions` of its `use` declarations.
    uses: BTreeMap<ModulePath, Vec<usize>>,
}

impl Reader<'_> {
    fn read_file(&mut self) {
        let file = self.scope.file.clone();
        let text = self.sources.get(&file).unwrap_or_else(|| panic!("{} is missing", file.display()));
        let syntax = syn::parse_file(text).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        self.files.insert(self.scope.module.clone(), file);
        self.visit_file(&syntax);
    }

    fn mention(&mut self, names: &[Ident], form: Form) {
        let Some(last) = names.last() else { return };
        if matches!(form, Form::Use { .. }) {
            self.uses.entry(self.scope.module.clone()).or_default().push(self.mentions.len());
        }
        self.mentions.push(Mention {
            module: self.scope.module.clone(),
            file: self.scope.file.clone(),
            line: last.span().start().line,
            names: names.iter().map(Ident::to_string).collect(),
            form,
        });
    }

    fn read_use(&mut self, prefix: &[Ident], tree: &UseTree, is_public: bool) {
        let with = |name: &Ident| [prefix, std::slice::from_ref(name)].concat();
        let named = |alias: &Ident| Form::Use { alias: alias.to_string(), is_public };
        match tree {
            UseTree::Path(path) => self.read_use(&with(&path.ident), &path.tree, is_public),
            UseTree::Group(group) => group.items.iter().for_each(|it| self.read_use(prefix, it, is_public)),
            UseTree::Name(name) if name.ident == "self" => {
                self.mention(prefix, named(prefix.last().unwrap()))
            }
            UseTree::Name(name) => self.mention(&with(&name.ident), named(&name.ident)),
            UseTree::Rename(rename) => self.mention(&with(&rename.ident), named(&rename.rename)),
            UseTree::Glob(_) => self.mention(prefix, Form::Glob),
        }
    }

    /// A macro's arguments need not be Rust, so this takes every run of names that `::` joins for a path.
    fn read_tokens(&mut self, tokens: TokenStream) {
        let mut paths: Vec<Vec<Ident>> = Vec::new();
        let mut colons = 0;
        for token in tokens {
            let is_colon = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':');
            match (token, paths.last_mut()) {
                (TokenTree::Ident(name), Some(path)) if colons == 2 => path.push(name),
                (TokenTree::Ident(name), _) => paths.push(vec![name]),
                (TokenTree::Group(group), _) => self.read_tokens(group.stream()),
                _ => {}
            }
            colons = if is_colon { colons + 1 } else { 0 };
        }
        paths.iter().for_each(|path| self.mention(path, Form::Code));
    }

    fn imported_by(&self, mention: &Mention) -> Vec<ModulePath> {
        let source = |reexport: &Mention| self.resolve(&reexport.module, &reexport.names);
        match (&mention.form, &mention.names[..]) {
            _ if self.is_reexport(mention) => Vec::new(),
            // A name that stands alone is a variable or an item, even if a module has the same name.
            (Form::Code, [name]) => {
                self.reexports(&mention.module).filter(|it| it.gives_name(name)).filter_map(source).collect()
            }
            (Form::Glob, _) => {
                let Some(module) = self.resolve_mention(mention) else { return Vec::new() };
                self.reexports(&module).filter_map(source).chain([module.clone()]).collect()
            }
            _ => Vec::from_iter(self.resolve_mention(mention)),
        }
    }

    /// Whether it is a `pub use` of something from a module below.
    fn is_reexport(&self, mention: &Mention) -> bool {
        let is_below = |module: ModulePath| module != mention.module && module.starts_with(&mention.module);
        matches!(mention.form, Form::Use { is_public: true, .. })
            && self.follow(&mention.module, &mention.names).is_some_and(|(module, _)| is_below(module))
    }

    fn uses_in(&self, module: &ModulePath) -> impl Iterator<Item = &Mention> {
        self.uses.get(module).into_iter().flatten().map(|&position| &self.mentions[position])
    }

    fn reexports(&self, module: &ModulePath) -> impl Iterator<Item = &Mention> {
        self.uses_in(module).filter(|it| self.is_reexport(it))
    }

    /// Like [`Self::resolve`], but also knows that a path can start with `heap` after `use crate::heap;`.
    fn resolve_mention(&self, mention: &Mention) -> Option<ModulePath> {
        let (first, rest) = mention.names.split_first()?;
        self.resolve(&mention.module, &mention.names).or_else(|| {
            let import = self.uses_in(&mention.module).find(|it| it.gives_name(first))?;
            self.resolve(&mention.module, &[&import.names, rest].concat())
        })
    }

    /// The module that a path leads to through re-exports, unless the path leads out of the crate.
    fn resolve(&self, start: &ModulePath, names: &[String]) -> Option<ModulePath> {
        let (module, used) = self.follow(start, names)?;
        let reexport =
            names.get(used).and_then(|name| self.reexports(&module).find(|it| it.gives_name(name)));
        match reexport {
            Some(reexport) => self.resolve(&module, &[&reexport.names, &names[used + 1..]].concat()),
            None => Some(module),
        }
    }

    /// Follows the names at the start of a path that are modules. Returns the last module, and their number.
    fn follow(&self, start: &ModulePath, names: &[String]) -> Option<(ModulePath, usize)> {
        let (mut module, mut used) = (start.clone(), 0);
        for name in names {
            let mut next = module.clone();
            match name.as_str() {
                "crate" => next.clear(),
                "super" => drop(next.pop()),
                "self" => {}
                _ => next.push(name.clone()),
            }
            if !self.files.contains_key(&next) {
                break;
            }
            (module, used) = (next, used + 1);
        }
        (used > 0).then_some((module, used))
    }

    fn file_of(&self, child: &ItemMod) -> PathBuf {
        if let Some(path) = child.attrs.iter().find_map(path_attribute) {
            return self.scope.file.with_file_name(path);
        }
        let single = self.scope.folder.join(format!("{}.rs", child.ident));
        let in_folder = single.with_extension("").join("mod.rs");
        if self.sources.contains_key(&single) { single } else { in_folder }
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &Item) {
        let attributes = match item {
            Item::Mod(item) => &item.attrs[..],
            Item::Use(item) => &item.attrs,
            Item::Fn(item) => &item.attrs,
            Item::Impl(item) => &item.attrs,
            _ => &[],
        };
        if !attributes.iter().any(is_cfg_test) {
            visit::visit_item(self, item);
        }
    }

    fn visit_item_mod(&mut self, child: &ItemMod) {
        let module = [self.scope.module.clone(), vec![child.ident.to_string()]].concat();
        let file = if child.content.is_some() { self.scope.file.clone() } else { self.file_of(child) };
        let folder = match child.content {
            Some(_) => self.scope.folder.join(child.ident.to_string()),
            None if file.ends_with("mod.rs") => file.parent().unwrap().into(),
            None => file.with_extension(""),
        };
        let parent = std::mem::replace(&mut self.scope, Scope { module, file, folder });
        match &child.content {
            Some((_, items)) => {
                self.files.insert(self.scope.module.clone(), self.scope.file.clone());
                items.iter().for_each(|item| self.visit_item(item));
            }
            None => self.read_file(),
        }
        self.scope = parent;
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if item.leading_colon.is_none() {
            self.read_use(&[], &item.tree, !matches!(item.vis, syn::Visibility::Inherited));
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            self.mention(&Vec::from_iter(path.segments.iter().map(|it| it.ident.clone())), Form::Code);
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.read_tokens(call.tokens.clone());
    }

    /// `pub(in crate::heap)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    matches!(&attribute.meta, Meta::List(list) if list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

/// The value of `#[path = "…"]`.
fn path_attribute(attribute: &Attribute) -> Option<String> {
    let pair = attribute.meta.require_name_value().ok().filter(|pair| pair.path.is_ident("path"))?;
    let Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) = &pair.value else { return None };
    Some(path.value())
}
