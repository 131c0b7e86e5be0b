//! `angel draw`. The drawing is done here, wherever the position came from.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use angel_bots::picture::{Figure, Style};
use angel_bots::puzzles;
use angel_protocol::{Cell, Position, Setup};
use anyhow::{Context, Result, bail, ensure};

use crate::options::RulesFlags;
use crate::output::Output;
use crate::records::{self, Pick, Source};
use crate::remote::Remote;
use crate::{text, typed};

/// To clap, a `Vec` would mean a flag that is given many times.
type Cells = Vec<Cell>;

#[derive(clap::Args)]
pub(crate) struct Draw {
    /// A match's id or link, a file of records, or - for standard input
    #[arg(value_name = "MATCH|FILE", conflicts_with_all = ["preset", "rules", "setup", "opening", "puzzle"])]
    source: Option<PathBuf>,
    /// Take this match of the file: its id, or its place counting from 1 [default: the first]
    #[arg(long = "match", value_name = "ID|N", value_parser = records::pick, requires = "source")]
    pick: Option<Pick>,
    /// The position before this ply, counting from 0 [default: the ply in the link, or the last position]
    #[arg(long, value_name = "N", requires = "source")]
    ply: Option<u32>,
    #[command(flatten)]
    rules: RulesFlags,
    /// Draw this set-up, such as a3,0b4,0b4,-1
    #[arg(long, value_name = "TEXT")]
    setup: Option<Setup>,
    /// Draw the position after these plies, such as "0,1 1,1"
    #[arg(long, value_name = "CELLS", value_parser = typed::cells, allow_hyphen_values = true)]
    opening: Option<Cells>,
    /// Draw the puzzle that has this id
    #[arg(long, value_name = "ID", conflicts_with_all = ["preset", "rules", "setup", "opening"])]
    puzzle: Option<String>,
    /// Write it here [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The kind of file [default: by the ending of --out, or svg]
    #[arg(long)]
    format: Option<Format>,
    /// Show just the rectangle between two corners, such as "-3,0 4,7"
    #[arg(long, value_name = "CORNERS", value_parser = corners, allow_hyphen_values = true)]
    crop: Option<[Cell; 2]>,
    /// Write the coordinates along the left and the bottom
    #[arg(long)]
    axes: bool,
    /// Write the round on each block, and on each of her stops
    #[arg(long)]
    numbers: bool,
    /// Leave out the players' names
    #[arg(long)]
    no_names: bool,
    /// Leave out the caption
    #[arg(long)]
    no_caption: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Svg,
    Png,
    Tikz,
}

impl Draw {
    pub(crate) async fn run(self, remote: Remote) -> Result<()> {
        let file = self.out.as_deref().filter(|&path| path != Path::new("-"));
        let format = self.format.map_or_else(|| format_of(file), Ok)?;
        let would_garble = format == Format::Png && file.is_none() && io::stdout().is_terminal();
        ensure!(!would_garble, "a PNG cannot be shown here; name a file with --out");
        let figure = self.figure(remote).await?;
        let mut output = Output::create(file)?;
        output.write(&match format {
            Format::Svg => figure.svg().into_bytes(),
            Format::Png => figure.png(),
            Format::Tikz => figure.tikz().into_bytes(),
        })?;
        output.finish()
    }

    async fn figure(&self, remote: Remote) -> Result<Figure> {
        let Some(source) = &self.source else {
            return Ok(Figure::of_position(&self.position()?, &self.style())?);
        };
        let source = Source::picking(source.clone(), self.pick);
        let record = source.open(remote).await?.first()?.record;
        let plies = record.moves.len() as u32;
        let ply = self.ply.or(source.link().and_then(|link| link.ply)).unwrap_or(plies);
        ensure!(ply <= plies, "match {} has only {}", record.summary.id, text::count(plies, "ply", "plies"));
        Ok(Figure::of_match(&record, ply, &self.style())?)
    }

    fn position(&self) -> Result<Position> {
        if let Some(id) = &self.puzzle {
            let puzzle = puzzles::named(id).with_context(|| format!("there is no puzzle {id:?}"))?;
            return Ok(puzzle.position());
        }
        let is_given = self.rules.get().is_some() || self.setup.is_some() || self.opening.is_some();
        ensure!(is_given, "name a match or a file, or give a position with --preset, --setup or --opening");
        let opening = self.opening.as_deref().unwrap_or_default();
        Ok(Position::after_setup(self.rules.get().unwrap_or_default(), self.setup.as_ref(), opening)?)
    }

    fn style(&self) -> Style {
        let mut style = Style::default();
        style.crop = self.crop;
        style.axes = self.axes;
        style.numbers = self.numbers;
        style.names = !self.no_names;
        style.caption = !self.no_caption;
        style
    }
}

fn format_of(file: Option<&Path>) -> Result<Format> {
    let Some(ending) = file.and_then(Path::extension) else { return Ok(Format::Svg) };
    match ending.to_string_lossy().to_lowercase().as_str() {
        "svg" => Ok(Format::Svg),
        "png" => Ok(Format::Png),
        "tex" | "tikz" => Ok(Format::Tikz),
        other => bail!("no format ends in .{other}; use .svg, .png or .tex, or give --format"),
    }
}

fn corners(text: &str) -> Result<[Cell; 2], String> {
    typed::cells(text)?.try_into().map_err(|_| r#"give two opposite corners, such as "-3,0 4,7""#.into())
}
