//! Defers termination signals while commands run.
//!
//! A command runs in its own process group, so Ctrl-C does not reach it. crapgate must therefore
//! outlive the signal until it has killed the command and restored the files that it moved.

#[cfg(unix)]
pub use unix::InterruptGuard;

/// Windows kills a job object's processes when their owner exits, so this defers nothing.
#[cfg(windows)]
pub struct InterruptGuard;

#[cfg(windows)]
impl InterruptGuard {
    pub fn defer_signals() -> Self {
        Self
    }

    pub fn is_interrupted(&self) -> bool {
        false
    }

    pub(crate) fn is_ctrl_c(&self) -> bool {
        false
    }
}

#[cfg(unix)]
mod unix {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
    use std::sync::{Arc, LazyLock};

    use nix::libc;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::{flag, low_level};

    /// The state that is shared with the signal handlers.
    struct SignalState {
        /// While true, a signal has its default action and terminates the process.
        uses_default_action: Arc<AtomicBool>,
        /// The number of the last signal received. Read it through `get_pending_signal`.
        last_signal: Arc<AtomicUsize>,
    }

    static SIGNAL_STATE: LazyLock<SignalState> = LazyLock::new(register_handlers);

    fn register_handlers() -> SignalState {
        let uses_default_action = Arc::new(AtomicBool::new(true));
        let last_signal = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            if is_ignored(signal) {
                continue;
            }
            flag::register_conditional_default(signal, uses_default_action.clone())
                .expect("the signal is catchable");
            flag::register_usize(signal, last_signal.clone(), signal as usize)
                .expect("the signal is catchable");
        }
        SignalState { uses_default_action, last_signal }
    }

    /// Whether the disposition of `signal` is `SIG_IGN`, as that of SIGHUP is under `nohup`.
    fn is_ignored(signal: i32) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }

    fn get_pending_signal() -> Option<i32> {
        // A signal handler can only store an integer, and POSIX gives no signal the number 0.
        let signal = std::num::NonZero::new(SIGNAL_STATE.last_signal.load(SeqCst))?;
        Some(signal.get() as i32)
    }

    /// Defers SIGINT, SIGTERM and SIGHUP while it exists. If one of them arrived, dropping the guard
    /// terminates the process with that signal.
    pub struct InterruptGuard(());

    impl InterruptGuard {
        pub fn defer_signals() -> Self {
            SIGNAL_STATE.uses_default_action.store(false, SeqCst);
            Self(())
        }

        /// Whether a signal has arrived.
        pub fn is_interrupted(&self) -> bool {
            get_pending_signal().is_some()
        }

        pub(crate) fn is_ctrl_c(&self) -> bool {
            get_pending_signal() == Some(SIGINT)
        }
    }

    impl Drop for InterruptGuard {
        fn drop(&mut self) {
            SIGNAL_STATE.uses_default_action.store(true, SeqCst);
            if let Some(signal) = get_pending_signal() {
                let _ = low_level::emulate_default_handler(signal);
            }
        }
    }
}
