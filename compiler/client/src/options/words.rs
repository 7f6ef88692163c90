//! Splits an option string into words, with the quoting that users bring from the shell.

use super::InvalidOptions;

/// Double quotes, single quotes and backslashes keep spaces in a word and are removed. What a shell would remove but C
/// needs is kept: the quotes of a character constant, and the backslash of `\n` or of a path.
pub(super) fn split(text: &str) -> Result<Vec<String>, InvalidOptions> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quoted = false;
    let mut rest = text.chars();
    while let Some(next) = rest.next() {
        if next.is_ascii_whitespace() && !quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match next {
            '"' => quoted = !quoted,
            '\\' if rest.as_str().starts_with(['"', '\'', '\\', ' ']) => word.extend(rest.next()),
            '\'' if !quoted => rest = single_quoted(rest.as_str(), word).chars(),
            _ => word.push(next),
        }
    }
    words.extend(word);
    if quoted { Err(InvalidOptions::OpenQuote) } else { Ok(words) }
}

/// Adds to `word` what an opening single quote starts, and gives the text after that.
fn single_quoted<'a>(text: &'a str, word: &mut String) -> &'a str {
    let constant_bytes = match text.as_bytes() {
        [b'\\', _, b'\'', ..] => 3,
        [_, b'\'', ..] => 2,
        _ => 0,
    };
    if constant_bytes > 0 && word.contains('=') {
        word.extend(["'", &text[..constant_bytes]]);
        return &text[constant_bytes..];
    }
    // Elsewhere it is an apostrophe, as in a user's name.
    let may_open = word.is_empty() || word.ends_with('=') || ["-D", "-I"].contains(&word.as_str());
    let (inside, after) = may_open.then(|| text.split_once('\'')).flatten().unwrap_or(("'", text));
    word.push_str(inside);
    after
}

/// Writes a word so that [`split`] gives it back.
pub(super) fn quote(word: &str) -> String {
    if word.is_empty() || word.contains(|c: char| c.is_ascii_whitespace() || "\"'\\".contains(c)) {
        format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\""))
    } else {
        word.into()
    }
}
