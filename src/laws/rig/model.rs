//! The model's way to the tools of the rig's widgets.

use super::*;
use crate::runtime::host::{OpenWidget, WidgetGroup, WidgetPermit};

impl Rig {
    fn groups(&self) -> Vec<WidgetGroup> {
        let open =
            self.widgets.iter().enumerate().filter(|(_, widget)| !widget.is_closed).map(|(index, widget)| {
                OpenWidget {
                    profile: widget.plan.profile.clone(),
                    key: Some(format!("call-{index}")),
                    is_raised: widget.session.is_presented(),
                    is_fresh: widget.session.is_fresh(),
                }
            });
        self.settings.groups(open.collect())
    }

    /// What the model is offered when each widget lists these tools.
    pub fn widget_tools(&self, listed: &Value) -> Vec<Value> {
        let (listed, taken) = (listed.clone().into(), self.tools.clone().into());
        let offered = |group: &WidgetGroup| group.for_model(&listed, &self.settings, &taken);
        self.groups().iter().flat_map(offered).map(|tool| value(&tool)).collect()
    }

    /// What the model sees when it calls a tool of this widget, and `answer` is the reply.
    pub fn widget_answer_for_model(&mut self, widget: usize, mut answer: Value) -> Value {
        let call = json!({ "name": "own" }).into();
        self.give(widget, session::Input::Ask(1, session::WidgetRequest::CallForModel, call));
        answer["id"] = self.widgets[widget].sent.last().expect("the call")["id"].clone();
        self.say(widget, answer);
        let seen = self.widgets[widget].effects.iter().find_map(|effect| match effect {
            session::Effect::Settled(_, Ok(result)) => Some(WidgetPermit::model_result(result)),
            _ => None,
        });
        value(&seen.expect("a result"))
    }

    /// The widget that gets the call and what it is sent, or an error's code. `answer` is the user's.
    pub fn judge_for_widget(
        &mut self,
        call: Value,
        listed: &Value,
        answer: Option<&str>,
    ) -> Result<Option<(usize, Value)>, &'static str> {
        let call = read_call(&call.into()).unwrap();
        let group =
            WidgetGroup::named_by(&call, self.groups()).expect("a group").map_err(|problem| problem.code)?;
        let widget =
            self.widgets.iter().position(|widget| widget.plan.profile.id == group.lead.profile.id).unwrap();
        let listed = listed.clone().into();
        let job = self.start(async move |job| job.judge_widget_call(&call, &group, &listed).await);
        self.settle();
        if let Some(answer) = answer {
            self.answer(self.operations[0].0, Ok(answer.into()));
            self.settle();
        }
        let permit = job.outcome().map_err(|fault| fault.problem.code)?;
        Ok(permit.map(|permit| (widget, value(&permit.params()))))
    }
}
