use super::{Json, Policy, typed};
use crate::Problem;

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub definition: Json,
    typed: typed::Tool,
}

impl Tool {
    pub fn resource_uri(&self) -> Result<Option<String>, Problem> {
        self.typed.resource_uri()
    }

    pub fn misplaced_meta(&self) -> Option<Problem> {
        self.typed.misplaced_meta()
    }

    pub fn info(&self) -> Json {
        Json(self.typed.info())
    }
}

/// It keeps the list and reads it for each question, so that it can still be sent between threads.
#[derive(Clone, Debug, Default)]
pub struct Tools {
    definitions: Json,
    tools: Vec<Tool>,
}

impl Tools {
    pub fn read(definitions: &Json) -> Self {
        let tool = |typed: typed::Tool| Tool {
            name: typed.name.clone(),
            definition: Json(typed.definition.clone()),
            typed,
        };
        let tools =
            typed::Tools::read(&definitions.0).iter().map(|typed| tool(typed::Tool::clone(typed))).collect();
        Self { definitions: definitions.clone(), tools }
    }

    fn typed(&self) -> typed::Tools {
        typed::Tools::read(&self.definitions.0)
    }

    pub fn find(&self, name: &str) -> Result<&Tool, Problem> {
        self.tools.iter().find(|tool| tool.name == name).ok_or_else(|| typed::Tools::unknown(name))
    }

    pub fn all(&self) -> Json {
        Json(self.typed().all())
    }

    pub fn for_model(&self) -> Json {
        Json(self.typed().for_model())
    }

    pub fn for_widget(&self, policy: &Policy) -> Json {
        Json(self.typed().for_widget(&policy.typed()))
    }

    pub fn entrypoints(&self) -> Json {
        Json(self.typed().entrypoints())
    }

    pub fn check_model_call(&self, name: &str) -> Result<&Tool, Problem> {
        self.typed().check_model_call(name).and_then(|_| self.find(name))
    }

    pub fn check_widget_call(&self, name: &str, policy: &Policy) -> Result<(), Problem> {
        self.typed().check_widget_call(name, &policy.typed()).map(drop)
    }

    pub fn check_launch(&self, name: &str) -> Result<&Tool, Problem> {
        self.typed().check_launch(name).and_then(|_| self.find(name))
    }
}
