//! Finds every path that goes through a crate's root.
//!
//! It reads tokens and not syntax, so it sees inside macros and behind every `cfg`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// The text of each file, by its path under `src`.
pub type Files = BTreeMap<PathBuf, String>;

/// The root's file, and its name as a layer.
pub const ROOT: &str = "lib.rs";

/// The keywords that come before an item's name.
const DEFINITIONS: &[&str] = &[
    "const", "enum", "fn", "mod", "static", "struct", "trait", "type", "union",
];

/// A use of one of the root's names.
pub struct Reference {
    /// The file and line.
    pub place: String,
    /// The top-level module that it is in.
    pub from: String,
    /// `None` for `crate::*` and `crate as name`, after which any name may be the root's.
    pub name: Option<String>,
    /// It has no prefix, as in the root itself, and so may be another crate's name.
    is_bare: bool,
}

/// What a crate holds outside its tests.
#[derive(Default)]
pub struct Crate {
    /// The top-level modules, and where each is declared.
    pub modules: BTreeMap<String, String>,
    pub references: Vec<Reference>,
    /// The root's imports and exported macros, each with the first segment of its source.
    imports: BTreeSet<(String, String)>,
    /// The first segment of each of the root's glob imports.
    globs: BTreeSet<String>,
    /// The name of each item, with its top-level module.
    items: BTreeSet<(String, String)>,
    scanned: BTreeSet<PathBuf>,
}

#[derive(Clone)]
struct Scope<'a> {
    files: &'a Files,
    file: &'a Path,
    module: Vec<String>,
    /// Where `mod name;` looks for its file.
    folder: PathBuf,
    /// What a `path` attribute is relative to.
    path_base: PathBuf,
    in_test: bool,
}

impl Scope<'_> {
    fn top_level(&self) -> String {
        self.module.first().map_or(ROOT, String::as_str).into()
    }

    fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.file.display())
    }
}

/// A path, or one branch of a `use` tree.
#[derive(Clone, Default)]
struct Branch {
    /// Each with its line.
    segments: Vec<(String, usize)>,
    alias: Option<String>,
}

impl Crate {
    pub fn scan(files: &Files) -> Self {
        let mut krate = Self::default();
        krate.file(files, Path::new(ROOT), Vec::new(), true, false);

        // A macro may declare or include the rest, so their folders say where they belong.
        let mut rest: Vec<_> = files.keys().map(|file| (module_of(file), file)).collect();
        rest.sort();
        for (module, file) in rest {
            if !krate.scanned.contains(file) {
                let place = format!("{}:1", file.display());
                krate.modules.entry(module[0].clone()).or_insert(place);
                krate.file(files, file, module, file.ends_with("mod.rs"), false);
            }
        }
        let mut references = std::mem::take(&mut krate.references);
        references.retain(|it| !it.is_bare || it.name.iter().any(|name| krate.has_name(name)));
        Self {
            references,
            ..krate
        }
    }

    /// The top-level modules that `crate::name` may come from.
    pub fn homes<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        if self.modules.contains_key(name) {
            return vec![name];
        }
        let imports = self.imports.iter().filter(|(it, _)| it == name);
        let sources: Vec<_> = imports.map(|(_, source)| source.as_str()).collect();
        if !sources.is_empty() {
            let others = sources.into_iter().filter(|&source| source != name);
            let known = others.filter(|source| self.has_name(source));
            return known.flat_map(|source| self.homes(source)).collect();
        }
        let defines = |module: &str| self.items.contains(&(name.into(), module.into()));
        if defines(ROOT) {
            return vec![ROOT];
        }
        // A name that no module plainly defines is a macro's work, and may be from any glob.
        let globs = self.globs.iter().map(String::as_str);
        let (defining, others): (Vec<_>, _) = globs.partition(|module| defines(module));
        if defining.is_empty() {
            others
        } else {
            defining
        }
    }

    fn has_name(&self, name: &str) -> bool {
        self.modules.contains_key(name) || self.imports.iter().any(|(it, _)| it == name)
    }

    /// The modules of a file that `is_index`, as `mod.rs` is, lie beside it.
    fn file(
        &mut self,
        files: &Files,
        file: &Path,
        module: Vec<String>,
        is_index: bool,
        in_test: bool,
    ) {
        let Some(text) = files.get(file) else { return };
        self.scanned.insert(file.into());
        let tokens = text
            .parse()
            .unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        let parent = file.parent().unwrap().to_owned();
        let folder = if is_index {
            parent.clone()
        } else {
            file.with_extension("")
        };
        let scope = Scope {
            files,
            file,
            module,
            folder,
            path_base: parent,
            in_test,
        };
        self.tokens(&list(tokens), scope);
    }

    fn tokens(&mut self, mut rest: &[TokenTree], mut scope: Scope<'_>) {
        while !rest.is_empty() {
            let mut attributes = Vec::new();
            while let Some((attribute, is_inner)) = take_attribute(&mut rest) {
                if is_inner {
                    scope.in_test |= is_test_cfg(&attribute);
                } else {
                    attributes.push(attribute);
                }
            }
            // A field or a statement has no end that tokens show, so it is checked as if not a test.
            let is_test = attributes.iter().any(|it| is_test_cfg(it)) && starts_item(rest);
            if is_test {
                let ends = |token| is_punct(token, ';') || braced(token).is_some();
                let len = rest.iter().position(ends).map_or(rest.len(), |at| at + 1);
                let mut item = rest.split_off(..len).unwrap();
                let mut scope = scope.clone();
                scope.in_test = true;
                while !item.is_empty() {
                    self.step(&mut item, &attributes, &scope);
                }
            } else {
                for attribute in &attributes {
                    self.tokens(attribute, scope.clone());
                }
                self.step(&mut rest, &attributes, &scope);
            }
        }
    }

    /// Takes one module, path, group or other token from `rest`.
    fn step(&mut self, rest: &mut &[TokenTree], attributes: &[Vec<TokenTree>], scope: &Scope<'_>) {
        skip_visibility(rest);
        let Some(first) = rest.first() else { return };
        let (word, next) = (ident(first), rest.get(1).and_then(ident));
        match (word.as_deref(), next) {
            (Some("mod"), Some(name)) => {
                let (line, body) = (first.span().start().line, rest.get(2).and_then(braced));
                *rest = rest.get(3..).unwrap_or_default();
                if scope.module.is_empty() && !scope.in_test {
                    self.modules.insert(name.clone(), scope.place(line));
                }
                self.module(name, body, attributes, scope);
            }
            (Some("use"), _) => {
                *rest = &rest[1..];
                for branch in take_tree(rest, Branch::default()) {
                    self.path(&branch, true, scope);
                }
            }
            (Some("macro_rules"), _) => {
                let is_exported = attributes.iter().any(|it| starts_with(it, "macro_export"));
                if let Some(name) = rest.get(2).and_then(ident).filter(|_| is_exported) {
                    self.imports.insert((name, scope.top_level()));
                }
                *rest = &rest[1..];
            }
            (Some(keyword), Some(name)) if DEFINITIONS.contains(&keyword) => {
                if !scope.in_test {
                    self.items.insert((name, scope.top_level()));
                }
                *rest = &rest[1..];
            }
            (Some(_), _) if is_separator(&rest[1..]) || starts_with(rest, "crate") => {
                for branch in take_tree(rest, Branch::default()) {
                    self.path(&branch, false, scope);
                }
            }
            _ => {
                if let TokenTree::Group(group) = first {
                    self.tokens(&list(group.stream()), scope.clone());
                }
                *rest = &rest[1..];
            }
        }
    }

    fn module(
        &mut self,
        name: String,
        body: Option<Vec<TokenTree>>,
        attributes: &[Vec<TokenTree>],
        scope: &Scope<'_>,
    ) {
        let mut inner = scope.clone();
        inner.folder.push(&name);
        inner.module.push(name);
        if let Some(body) = body {
            inner.path_base = inner.folder.clone();
            return self.tokens(&body, inner);
        }
        let named = attributes.iter().flat_map(|it| path_values(it));
        let mut files: Vec<_> = named
            .map(|path| (normalize(&scope.path_base.join(path)), true))
            .collect();
        if !attributes.iter().any(|it| starts_with(it, "path")) {
            files.push((inner.folder.with_extension("rs"), false));
            files.push((inner.folder.join("mod.rs"), true));
        }
        for (file, is_index) in files {
            let module = inner.module.clone();
            self.file(scope.files, &file, module, is_index, scope.in_test);
        }
    }

    fn path(&mut self, branch: &Branch, is_import: bool, scope: &Scope<'_>) {
        let (mut depth, mut rest) = (scope.module.len(), &branch.segments[..]);
        while let [(segment, _), tail @ ..] = rest {
            match segment.as_str() {
                "crate" => depth = 0,
                "super" => depth = depth.saturating_sub(1),
                "self" => (),
                _ => break,
            }
            rest = tail;
        }
        if depth > 0 || scope.in_test || (rest.is_empty() && branch.alias.is_none()) {
            return;
        }
        let (first, line) = rest.first().or(branch.segments.last()).unwrap();
        if is_import && scope.module.is_empty() {
            let (last, _) = rest.iter().rfind(|(it, _)| it != "self").unwrap();
            match branch.alias.as_ref().unwrap_or(last).as_str() {
                "*" => self.globs.insert(first.clone()),
                name => self.imports.insert((name.into(), first.clone())),
            };
            return;
        }
        self.references.push(Reference {
            place: scope.place(*line),
            from: scope.top_level(),
            name: (!rest.is_empty() && first != "*").then(|| first.clone()),
            is_bare: rest.len() == branch.segments.len(),
        });
    }
}

/// Takes a path or a `use` tree from `rest`, and gives each of its branches after `prefix`.
fn take_tree(rest: &mut &[TokenTree], mut prefix: Branch) -> Vec<Branch> {
    if rest.first().is_some_and(|token| is_punct(token, '$')) {
        *rest = &rest[1..];
    }
    while let Some(token) = rest.first() {
        if let Some(inside) = braced(token) {
            *rest = &rest[1..];
            let trees = inside.split(|token| is_punct(token, ','));
            return trees
                .filter(|tree| !tree.is_empty())
                .flat_map(|mut tree| take_tree(&mut tree, prefix.clone()))
                .collect();
        }
        let Some(segment) = ident(token).or_else(|| is_punct(token, '*').then(|| "*".into()))
        else {
            break;
        };
        prefix.segments.push((segment, token.span().start().line));
        *rest = &rest[1..];
        if !is_separator(rest) {
            break;
        }
        *rest = &rest[2..];
    }
    if starts_with(rest, "as") {
        prefix.alias = rest.get(1).and_then(ident);
    }
    vec![prefix]
}

/// Takes an attribute from `rest`, and gives its contents and whether it is an inner one.
fn take_attribute(rest: &mut &[TokenTree]) -> Option<(Vec<TokenTree>, bool)> {
    let is_inner = is_punct(rest.get(1)?, '!');
    let len = 2 + usize::from(is_inner);
    let contents = inside(rest.get(len - 1)?, Delimiter::Bracket)?;
    is_punct(&rest[0], '#').then(|| {
        *rest = &rest[len..];
        (contents, is_inner)
    })
}

/// `pub(in path)` can name only an enclosing module, so it holds no reference.
fn skip_visibility(rest: &mut &[TokenTree]) {
    if starts_with(rest, "pub") {
        let group = rest.get(1).and_then(parenthesized);
        let is_scope = group.is_some_and(|it| it.len() == 1 || starts_with(&it, "in"));
        *rest = &rest[1 + usize::from(is_scope)..];
    }
}

fn starts_item(mut tokens: &[TokenTree]) -> bool {
    skip_visibility(&mut tokens);
    let mut keywords = DEFINITIONS.iter().chain(&["impl", "macro_rules", "use"]);
    keywords.any(|keyword| starts_with(tokens, keyword))
}

fn is_test_cfg(attribute: &[TokenTree]) -> bool {
    starts_with(attribute, "cfg") && needs_test(attribute)
}

/// Whether a `cfg` predicate is false outside tests.
fn needs_test(predicate: &[TokenTree]) -> bool {
    let Some(arguments) = predicate.get(1).and_then(parenthesized) else {
        return predicate.len() == 1 && starts_with(predicate, "test");
    };
    let arguments = arguments.split(|token| is_punct(token, ','));
    let mut arguments = arguments.filter(|argument| !argument.is_empty());
    match ident(&predicate[0]).as_deref() {
        Some("cfg" | "all") => arguments.any(needs_test),
        Some("any") => arguments.all(needs_test),
        _ => false,
    }
}

/// The value of each `path = "..."` in an attribute, which may be a `cfg_attr`.
fn path_values(attribute: &[TokenTree]) -> Vec<String> {
    if let [_, _, TokenTree::Literal(value)] = attribute
        && starts_with(attribute, "path")
    {
        return vec![value.to_string().trim_matches('"').into()];
    }
    let Some(arguments) = attribute.get(1).and_then(parenthesized) else {
        return Vec::new();
    };
    let arguments = arguments.split(|token| is_punct(token, ','));
    arguments.flat_map(path_values).collect()
}

/// The module that a file is, going by its path alone.
fn module_of(file: &Path) -> Vec<String> {
    let path = file.with_extension("");
    let names = path.iter().map(|name| name.to_string_lossy().into_owned());
    names.filter(|name| name != "mod").collect()
}

fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => (),
            Component::ParentDir => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

fn list(tokens: TokenStream) -> Vec<TokenTree> {
    tokens.into_iter().collect()
}

fn ident(token: &TokenTree) -> Option<String> {
    let TokenTree::Ident(ident) = token else {
        return None;
    };
    Some(ident.to_string().trim_start_matches("r#").into())
}

fn starts_with(tokens: &[TokenTree], word: &str) -> bool {
    matches!(tokens, [TokenTree::Ident(first), ..] if first == word)
}

fn is_punct(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign)
}

/// Whether `tokens` start with `::`.
fn is_separator(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(first), second, ..]
        if first.as_char() == ':' && first.spacing() == Spacing::Joint && is_punct(second, ':'))
}

fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(list(group.stream())),
        _ => None,
    }
}

fn braced(token: &TokenTree) -> Option<Vec<TokenTree>> {
    inside(token, Delimiter::Brace)
}

fn parenthesized(token: &TokenTree) -> Option<Vec<TokenTree>> {
    inside(token, Delimiter::Parenthesis)
}
