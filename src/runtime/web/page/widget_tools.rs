//! Carries the model's requests to the widgets that the host chooses.

use super::{Called, Host, Open};
use crate::runtime::host::{WidgetGroup, WidgetPermit};
use crate::runtime::protocol::{Handle, Json, ToolCall};
use crate::runtime::web::error::Error;
use crate::runtime::web::js;
use crate::runtime::web::widget::Widget;

impl Host {
    /// The tools of the widgets in the page, but for those whose names `taken` has.
    pub async fn widget_tools(self, taken: Json) -> Result<Json, Error> {
        let open = self.open()?;
        // All are asked at once, so that the waits for hung ones do not add up.
        let mut asked = Vec::new();
        for group in open.groups() {
            asked.extend(open.lead_of(&group).map(|lead| (group, lead.offered_tools())));
        }
        let mut tools = Vec::new();
        for (group, listed) in asked {
            let listed = js::settled(listed).await.unwrap_or_default();
            tools.extend(group.for_model(&listed.json(), open.connection.settings(), &taken));
        }
        Ok(Json::list(tools))
    }
}

impl Open {
    fn groups(&self) -> Vec<WidgetGroup> {
        self.connection.settings().groups(self.widgets.borrow().iter().filter_map(Widget::as_open).collect())
    }

    fn lead_of(&self, group: &WidgetGroup) -> Option<Widget> {
        self.widgets.borrow().iter().find(|widget| widget.id() == group.lead.profile.id).cloned()
    }

    /// `None` if the call is for no widget.
    pub(super) async fn call_widget(
        &self,
        call: &ToolCall,
        signals: &[Handle],
    ) -> Result<Option<Called>, Error> {
        let Some(group) = WidgetGroup::named_by(call, self.groups()).transpose()? else { return Ok(None) };
        let Some(widget) = self.lead_of(&group) else { return Ok(None) };
        let (job, listed) = (self.job(), js::settled(widget.offered_tools()));
        let judging =
            async { job.judge_widget_call(call, &group, &listed.await.unwrap_or_default().json()).await };
        let judged = self.connection.run(signals, Box::pin(judging));
        let Some(permit) = judged.await? else { return Ok(None) };
        let result = widget.call_for_model(permit, signals).await?;
        let model_result = WidgetPermit::model_result(&result);
        Ok(Some(Called { result, model_result, widget: None, shown: js::nothing() }))
    }
}
