//! Where long work shows: files that appear whole or not at all, and progress bars.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cleanup::{self, Guard};

/// A file, or standard output. Without [`Output::finish`], a file is left as it was.
pub(crate) struct Output {
    writer: BufWriter<Box<dyn Write>>,
    path: Option<PathBuf>,
    /// What is written in the file's place until it is whole, and the guard that removes it.
    draft: Option<(PathBuf, Guard)>,
}

impl Output {
    pub(crate) fn create(path: Option<&Path>) -> Result<Output> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Output { writer: BufWriter::new(Box::new(io::stdout())), path: None, draft: None });
        };
        Output::open(path).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Like [`Output::create`], but only this user can read the file.
    pub(crate) fn create_private(path: Option<&Path>) -> Result<Output> {
        let output = Output::create(path)?;
        #[cfg(unix)]
        if let Some((draft, _)) = &output.draft {
            output.check(std::fs::set_permissions(draft, std::os::unix::fs::PermissionsExt::from_mode(0o600)))?;
        }
        Ok(output)
    }

    fn open(path: &Path) -> io::Result<Output> {
        // A device or a pipe is written to, never replaced.
        if path.exists() && !path.is_file() {
            let writer = BufWriter::new(Box::new(File::create(path)?) as Box<dyn Write>);
            return Ok(Output { writer, path: Some(path.into()), draft: None });
        }
        // A link stays a link, and its target is replaced.
        let path = path.canonicalize().unwrap_or(path.into());
        let draft = path.with_file_name(format!(".angel-{:016x}.part", rand::random::<u64>()));
        let (file, guard) = cleanup::guarded(|| {
            let file = File::create_new(&draft)?;
            let draft = draft.clone();
            let remove = move || {
                let _ = std::fs::remove_file(draft);
            };
            io::Result::Ok((file, remove))
        })?;
        if let Ok(earlier) = path.metadata() {
            file.set_permissions(earlier.permissions())?;
        }
        Ok(Output { writer: BufWriter::new(Box::new(file)), path: Some(path), draft: Some((draft, guard)) })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.writer.write_all(bytes);
        self.check(written)
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        let flushed = self.writer.flush();
        self.check(flushed)?;
        if let (Some((draft, _)), Some(path)) = (&self.draft, &self.path) {
            self.check(std::fs::rename(draft, path))?;
        }
        Ok(())
    }

    fn check(&self, result: io::Result<()>) -> Result<()> {
        match &self.path {
            Some(path) => result.with_context(|| format!("cannot write {}", path.display())),
            None => result.or_else(|error| crate::text::output_failed(&error)),
        }
    }
}

/// A bar over bytes, or a spinner if their number is not known. It shows only on a terminal.
pub(crate) fn byte_progress(total: Option<u64>) -> ProgressBar {
    match total {
        Some(total) => styled(ProgressBar::new(total), "{wide_bar} {bytes}/{total_bytes}, {eta} left"),
        None => styled(ProgressBar::new_spinner(), "{spinner} {bytes} in {elapsed}"),
    }
}

pub(crate) fn game_progress(total: u64) -> ProgressBar {
    styled(ProgressBar::new(total), "{wide_bar} {pos}/{len} games, {eta} left")
}

pub(crate) fn puzzle_progress(total: u64) -> ProgressBar {
    styled(ProgressBar::new(total), "{wide_bar} {pos}/{len} puzzles, {eta} left")
}

pub(crate) fn work_progress() -> ProgressBar {
    styled(ProgressBar::new_spinner(), "{spinner} solving: {human_pos} units of work in {elapsed}")
}

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
