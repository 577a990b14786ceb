// What the server sends, as docs/api.md describes it. Only tsc reads this folder.
declare namespace Api {
  type Table = string[][];
  interface Cause { id: string; title: string }
  interface Confusion { cause: Cause; taken_for: Cause; count: number }
  interface Admission { token: string; room: string }

  type Phase = 'lobby' | 'running' | 'paused' | 'revealed' | 'ended';
  interface Room {
    id: string; title: string; level: string; solo: boolean; exam: boolean; phase: Phase;
    round: number; rounds: number; round_began_ms: number; limit_ms: number | null;
    own_seeds: boolean; own_hints: boolean; hint_cost: number;
  }
  interface RoomView { tag: string; clock_ms: number; room: Room }
  interface Seat extends RoomView {
    me: {
      name: string; team: string; team_code: string; members: string[];
      rejoined: Record<string, number>; finished: boolean;
    };
    incidents: Incident[];
  }

  type Part = 'first' | 'uncovered' | 'sprung';
  interface Node { name: string; ranks: number[] }
  interface Tool { name: string; shows: string; saved: string | null; runs: boolean; takes: string[] }
  interface Knob { name: string; value: string; choices: string[] }
  interface Command { number: number; text: string; by: string; state: 'running' | 'done' }
  interface Citation { run: number; file: string; line: number; text: string }
  interface Diagnosis {
    cause: string; culprit: string; line: Citation | null; by: string; seconds: number;
    time: string;
  }
  interface Incident {
    number: number; round: number; part: Part; page: string; goals: string[]; platform: string;
    nodes: Node[]; quiet: boolean; runs: RunSummary[]; live: boolean; tools: Tool[]; knobs: Knob[];
    commands: Command[]; hints: string[]; hints_left: number; options: string[];
    diagnosis: Diagnosis | null; fixes: string[]; tried: number[]; mended: boolean;
    revealed: boolean; recording: string | null;
  }

  type RunState = 'queued' | 'running' | 'done' | 'spoiled';
  interface Rank {
    rank: number; node: string; state: string; step: number; loss: number | null;
    ended: string | null;
  }
  interface RunSummary {
    number: number; kind: 'first' | 'fix' | 'rerun'; label: string; state: RunState;
    place: number | null; stream: string | number; lines: number; ranks: Rank[] | null;
    worked: boolean | null; problem: string | null;
  }
  type Measure = 'loss' | 'grad_norm' | 'learning_rate' | 'peak_bytes' | 'host_bytes' | 'step_ms'
    | 'wait_ms' | 'device_ms';
  type Metrics = { rank: number; step: number } & Record<Measure, number | null>;
  interface Collective {
    rank: number; number: number; operation: string; state: 'completed' | 'pending';
    file: string; line: number;
  }
  interface StepTime {
    phases: { name: string; ms: number }[]; utilisation: number | null;
    tokens_per_second: number | null; grad_noise: number | null;
    operations: { name: string; calls: number; ms: number }[];
  }
  interface Profile {
    rank: number; memory: { name: string; bytes: number }[]; capacity_bytes: number;
    refused: string | null; time: StepTime | null;
  }
  interface Run {
    outcome: string; goals: string[]; ranks: Rank[]; nodes: { name: string; address: string }[];
    metrics: Metrics[]; modelled: boolean; collectives: Collective[]; profiles: Profile[];
    comparison: Table | null; progress: string; tracebacks: number[]; alike: Alike[];
  }

  interface Source {
    file: string; label: string; node: string; rank: number | null; name: string; log: boolean;
  }
  type Line = [source: number, line: number, time: string, level: number, text: string];
  interface Alike { label: string; text: string; lines: number[] }
  interface Lines {
    stream: string | number; final: boolean; total: number; sources: Source[]; lines: Line[];
  }

  interface Choice { text: string; right: boolean; chosen?: boolean; why: string }
  interface Lesson { title: string; text: string }
  interface Moment {
    kind: string; text: string;
    line: { file: string; line: number; label: string; time: string; text: string } | null;
  }
  interface Debrief {
    scenario: string; seed: number; cause: Cause; culprit: string; explanation: string;
    timeline: Moment[]; route: { shortest: string[]; yours: string[] };
    options: Choice[]; fixes: Choice[]; follow_ups: { text: string; answers: Choice[] }[];
    at_scale: { text: string; table: Table; note: string } | null;
    lessons: Lesson[]; real: Lesson[]; live_drill: string | null; play_again: string;
    score: {
      total: number; parts: { name: string; points: number; possible: number; remark: string }[];
    };
  }

  interface Track { id: string; title: string; summary: string; drills: number }
  interface RoomListing {
    id: string; title: string; solo: boolean; exam: boolean; phase: Phase; opened_ms: number;
    people: number; token: string | null;
  }
  interface Home {
    platform: string; exam: { drills: number; minutes: number }; tracks: Track[];
    recordings: { id: string; title: string }[]; rooms: RoomListing[];
  }
  interface Scenario {
    id: string; title: string; family: string; difficulty: string; compound: boolean;
    unavailable: string | null;
  }
  interface Progress {
    learner: string; learners: string[]; attempts: number; right: number;
    families: {
      family: string; causes: number; seen: number; mastered: number; mastery: number;
      attempts: number; right: number;
    }[];
    causes: {
      cause: string; title: string; family: string; attempts: number; right: number; box: number;
      due: boolean;
    }[];
    confusions: Confusion[];
    recent: {
      finished_ms: number; scenario: string; cause: Cause; said: Cause | null; right: boolean;
      points: number; seconds: number | null; level: string; front: string;
    }[];
  }

  interface TeamIncident {
    part: Part; state: RunState; place: number | null; problem: string | null;
    looks: { by: string; what: string; at_ms: number }[]; looked: number; hints: number;
    diagnosis: Diagnosis | null; fixes: string[]; mended: boolean; points: number | null;
  }
  interface Member { name: string; online: boolean; awaited: boolean; rejoined: number }
  interface Team {
    name: string; members: Member[]; round: number; finished: boolean;
    incidents: TeamIncident[];
  }
  interface Board extends RoomView {
    code: string; join_url: string | null; locked: boolean; hints_released: number;
    sprung: boolean; queue: { running: number; waiting: number; capacity: number }; teams: Team[];
    live_drill: boolean; teams_open: boolean;
  }
  interface Answer {
    round: number; scenario: string; cause: Cause; explanation: string; trap: string;
    hints: string[];
  }
  interface Results {
    title: string;
    scoreboard: {
      place: number; team: string; members: string[]; points: number; possible: number;
      right: number; incidents: number; median_seconds: number | null; median_time: string | null;
    }[];
    drills: {
      round: number; part: Part; scenario: string; cause: Cause; teams: number; right: number;
      median_seconds: number | null; median_time: string | null;
      answers: {
        team: string; said: Cause | null; right: boolean; points: number; seconds: number | null;
        time: string | null;
      }[];
    }[];
    confusions: Confusion[];
  }
}
