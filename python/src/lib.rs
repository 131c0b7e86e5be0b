//! The compiled part of the Python package `angel_problem`. It holds no rule of its own: it hands Python the referee,
//! the bots and the client. `package/angel_problem/_native.pyi` gives its types.

mod convert;
mod errors;
mod house;
mod moves;
mod online;
mod position;
mod record;
mod remote;
mod solver;
mod text;
mod waiting;
mod window;
mod window_class;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::errors::{BadCertificate, BadRecord, BadRules, IllegalMove, Refused};
    #[pymodule_export]
    use crate::house::{HouseBot, house_bots};
    #[pymodule_export]
    use crate::online::play_online;
    #[pymodule_export]
    use crate::position::{PyPosition, presets};
    #[pymodule_export]
    use crate::record::{PyRecord, read_records};
    #[pymodule_export]
    use crate::remote::{export, fetch_record};
    #[pymodule_export]
    use crate::solver::{analyze, solve, verify};
    #[pymodule_export]
    use crate::window_class::PyWindow;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
