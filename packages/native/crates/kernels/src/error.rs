use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorCode {
    CorruptData,
    LimitExceeded,
    UnsupportedFeature,
    InvalidValue,
    ColumnTooLarge,
    /// A panic, which is always a bug here.
    Internal,
}

impl ErrorCode {
    pub fn name(self) -> &'static str {
        match self {
            Self::CorruptData => "CORRUPT_DATA",
            Self::LimitExceeded => "LIMIT_EXCEEDED",
            Self::UnsupportedFeature => "UNSUPPORTED_FEATURE",
            Self::InvalidValue => "INVALID_VALUE",
            Self::ColumnTooLarge => "COLUMN_TOO_LARGE",
            Self::Internal => "INTERNAL_ERROR",
        }
    }
}

#[derive(Debug)]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    #[cold]
    pub(crate) fn corrupt(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::CorruptData, message)
    }
}

/// Returns an error unless a condition holds. The message is built only on failure.
macro_rules! ensure {
    ($condition:expr, $code:ident, $($message:tt)+) => {
        if !$condition {
            $crate::error::fail!($code, $($message)+);
        }
    };
}

macro_rules! fail {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::error::Error::new($crate::error::ErrorCode::$code, format!($($message)+)))
    };
}

pub(crate) use {ensure, fail};

/// Runs `work`, and turns a panic or a failed allocation into an error.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        Err(match payload.downcast::<Error>() {
            Ok(error) => *error,
            Err(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
                let advice = "Please report this; VARVE_NATIVE=0 avoids the addon meanwhile.";
                Error::new(ErrorCode::Internal, format!("The addon failed: {text}. {advice}"))
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = catch_panic::<()>(|| panic!("lost {}", 7)).unwrap_err();
        assert_eq!(error.code, ErrorCode::Internal);
        assert!(error.message.contains("lost 7"));
    }

    #[test]
    fn a_failed_allocation_becomes_an_error() {
        let error = catch_panic(|| Ok(crate::Buffer::<u8>::with_capacity(1 << 60).len())).unwrap_err();
        assert_eq!(error.code, ErrorCode::LimitExceeded);
    }
}
