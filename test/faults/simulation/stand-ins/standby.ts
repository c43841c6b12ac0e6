/** A simulated process cannot block on its stdin, so every host starts when it is needed. */
export class Standby {
  constructor(readonly take: (launch: string) => unknown) {}
}
