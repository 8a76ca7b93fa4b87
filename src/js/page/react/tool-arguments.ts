// What an approval needs to show its arguments. It is downloaded with the first approval.
import { BACKGROUND, TEXT } from "../glue/tokens.js";
import { CONTROL_RADIUS } from "../look/controls.js";
import { VALUE_STYLES } from "../look/values.js";

export { drawValues } from "../look/values.js";

export const styles: string = `${VALUE_STYLES}
div:where(.casement-text > [data-part=arguments]) {
  margin-block-start: 8px; padding: 8px 12px; border-radius: ${CONTROL_RADIUS};
  color: ${TEXT}; background: ${BACKGROUND};
}
`;
