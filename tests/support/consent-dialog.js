/** Works the dialog of `casement/consent` as a user does. */
export function consentDialog(browser) {
  const armed = () =>
    browser.until(
      () =>
        document.querySelector("casement-consent").shadowRoot.querySelector("[part~=once]").ariaDisabled ===
        "false",
    );
  return {
    armed,
    gone: () => browser.until(() => !document.querySelector("casement-consent")),
    /** The dialog's text, once it holds `wanted`. */
    shown: (wanted = "") =>
      browser.until((wanted) => {
        const { textContent } = document
          .querySelector("casement-consent")
          .shadowRoot.querySelector("dialog[open]");
        return textContent.includes(wanted) && textContent;
      }, wanted),
    async answer(value) {
      await armed();
      const find = `return document.querySelector("casement-consent").shadowRoot.querySelector("[part~=${value}]")`;
      const origin = await browser.driver.executeScript(find);
      await browser.driver.executeScript(`arguments[0].scrollIntoView({ block: "nearest" })`, origin);
      await browser.driver.actions().move({ origin, duration: 0 }).click().perform();
    },
  };
}
