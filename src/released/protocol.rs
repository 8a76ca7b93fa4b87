pub use super::Json;
pub use crate::runtime::protocol::{DisplayMode, Kind, RpcError, Url, VERSION};

use crate::runtime::protocol::{self as typed, ClientError, Leaf, rpc};

impl DisplayMode {
    pub const ALL: [Self; 3] = [Self::Inline, Self::Fullscreen, Self::Pip];

    pub fn read(value: &Json) -> Option<Self> {
        Leaf::read(&value.0)
    }

    pub fn read_list(value: &Json) -> Option<Vec<Self>> {
        Self::declared(&value.0)
    }
}

impl RpcError {
    pub fn from_client(thrown: &Json) -> Self {
        ClientError::read(&thrown.handle()).for_widget()
    }
}

#[derive(Debug)]
pub enum Message {
    Request { id: Json, method: String, params: Json },
    Notification { method: String, params: Json },
    Response { id: Json, outcome: Result<Json, Json> },
}

impl Message {
    pub fn read(value: &Json) -> Result<Self, Malformed> {
        Ok(match typed::Message::read(&value.0).map_err(Malformed::of)? {
            typed::Message::Request { id, method, params } => {
                Self::Request { id: Json(id), method, params: Json(params) }
            }
            typed::Message::Notification { method, params } => {
                Self::Notification { method, params: Json(params) }
            }
            typed::Message::Response { id, outcome } => {
                Self::Response { id: Json(id), outcome: outcome.map(Json).map_err(Json) }
            }
        })
    }
}

#[derive(Debug)]
pub struct Malformed {
    pub id: Json,
    pub error: RpcError,
}

impl Malformed {
    pub fn new(id: Json, code: i32, message: &str) -> Self {
        Self::of(typed::Malformed::new(id.0, code, message))
    }

    fn of(typed::Malformed { id, error }: typed::Malformed) -> Self {
        Self { id: Json(id), error }
    }
}

pub fn leading_id(head: &str) -> Json {
    Json(rpc::leading_id(head))
}

pub fn summarize(message: &Json) -> Json {
    Json(rpc::summarize(&message.0))
}

pub fn notification(method: &str, params: Json) -> Json {
    Json(rpc::notification(method, params.0))
}

pub fn request(id: Json, method: &str, params: Json) -> Json {
    Json(rpc::request(id.0, method, params.0))
}

pub fn success(id: Json, result: Json) -> Json {
    Json(rpc::success(id.0, result.0))
}

pub fn failure(id: Json, error: RpcError) -> Json {
    Json(rpc::failure(id.0, error))
}

pub mod content {
    use super::{Json, Leaf, RpcError, typed};

    #[derive(Clone, Debug, Default)]
    pub struct ContentTypes(pub(in crate::released) typed::content::ContentTypes);

    impl ContentTypes {
        pub fn read(list: Json) -> Option<Self> {
            Vec::read(&list.0).map(typed::content::ContentTypes).map(Self)
        }

        pub fn capability(&self) -> Json {
            Json(self.0.capability())
        }

        pub fn check(&self, content: Json) -> Result<Json, RpcError> {
            self.0.check(content.0).map(Json).map_err(|why| RpcError::params(&why))
        }
    }

    pub fn for_model(value: &Json) -> Json {
        Json(typed::content::for_model(&value.0))
    }
}

pub mod context {
    pub fn check(context: &super::Json) -> Result<(), crate::Problem> {
        super::typed::context::check(&context.0)
    }
}
