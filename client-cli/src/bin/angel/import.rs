//! `angel host import`. Records go in small parts, so that no file is too large for the server or a proxy before it.

use std::path::PathBuf;

use angel_client::Http;
use angel_protocol::api::Imported;
use angel_protocol::{ReadError, RecordReader};
use anyhow::{Result, ensure};

use crate::output::byte_progress;
use crate::records::Input;
use crate::text;

const PART_BYTES: usize = 512 << 10;
/// The server lists this many faults of a part.
const PART_RECORDS: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Import {
    /// Files of records; - is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

/// Some records, one a line.
#[derive(Default)]
struct Part {
    text: Vec<u8>,
    /// The line of the file on which each began.
    lines: Vec<u64>,
}

impl Import {
    pub(crate) async fn run(&self, http: &Http, json: bool) -> Result<()> {
        let inputs: Vec<Input> = self.files.iter().map(|path| Input::open(path)).collect::<Result<_>>()?;
        let mut total = Imported::default();
        for input in inputs {
            send(http, input, &mut total).await?;
        }
        if json {
            text::json(&total);
        } else {
            say!("{} imported, {} already there, {} refused", total.added, total.known, total.refused);
        }
        ensure!(total.refused == 0, "not every record could be imported");
        Ok(())
    }
}

async fn send(http: &Http, Input { name, size, bytes }: Input, total: &mut Imported) -> Result<()> {
    let progress = byte_progress(size);
    let mut refuse = |fault: ReadError| {
        progress.suspend(|| note!("{name}, {fault}"));
        total.refused += 1;
        if total.faults.len() < PART_RECORDS {
            total.faults.push(fault);
        }
    };
    let mut records = RecordReader::new(progress.wrap_read(bytes)).peekable();
    while records.peek().is_some() {
        let mut part = Part::default();
        while part.has_room()
            && let Some(item) = records.next()
        {
            match item {
                Ok((line, record)) => {
                    serde_json::to_writer(&mut part.text, &record)?;
                    part.text.push(b'\n');
                    part.lines.push(line);
                }
                Err(fault) => refuse(fault),
            }
        }
        let imported: Imported = http.upload(&["host", "import"], &[], part.text).await?;
        total.added += imported.added;
        total.known += imported.known;
        for mut fault in imported.faults {
            fault.line = (1..).zip(&part.lines).find(|&(sent, _)| sent == fault.line).map_or(0, |(_, &line)| line);
            refuse(fault);
        }
    }
    Ok(())
}

impl Part {
    fn has_room(&self) -> bool {
        self.text.len() < PART_BYTES && self.lines.len() < PART_RECORDS
    }
}
